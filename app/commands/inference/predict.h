#pragma once

#include "core/files.h"
#include "data/importing/media_options.h"

namespace vitreo {

/// A run, and what to show it.
struct RunOnVideos {
  fs::path run;
  MediaOptions media;
  std::optional<double> fps;  ///< These two replace what the run's training videos were imported with.
  std::optional<Crop> crop;
  std::vector<std::string> sets;
};

struct PredictOptions : RunOnVideos {
  fs::path out;
  bool online = false;
  bool overlay = false;
};

/// Writes <video>.csv, <video>.html and perhaps <video>.mp4, and returns the paths of the pages. Videos that are done
/// already are kept. One that cannot be read is named, and is an InputError once the others are done.
std::vector<fs::path> predict(const PredictOptions& options);

struct SearchOptions : RunOnVideos {
  std::string text;
  size_t top = 5;
};

struct Moment {
  std::string video;
  double start_s;
  double end_s;
  double score;  ///< The cosine between the text and the frames about the moment's peak.
};

/// The best moments first.
std::vector<Moment> search(const SearchOptions& options);

}  // namespace vitreo
