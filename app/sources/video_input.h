#pragma once

#include <functional>

#include "data/importing/media_options.h"
#include "data/importing/pictures.h"
#include "data/source/sample_source.h"

namespace vitreo {

/// A video to run a model on: a recording, or a sequence of a dataset.
struct VideoInput {
  static constexpr size_t kUsualFramesAtOnce = 32;

  /// Takes some frames and their times.
  using Viewer = std::function<void(const Batch& frames, std::span<const double> times_s)>;

  /// Shows every frame in order, `at_once` at a time, in bounded memory, with whichever B-scans it has.
  /// Returns the video's length in seconds.
  double play(size_t at_once, const Viewer& viewer) const;

  /// The same video as people would watch it: whole, sharper and smoother.
  VideoInput for_viewing() const;

  /// Changes whenever the frames or the B-scans' spacing do.
  Json get_identity() const;

  std::string name;
  bool simulated = false;
  double fps = 0;
  double oct_um_per_row = kMissing;  ///< Missing if there is no B-scan stream.

  Material recording;
  Sampling sampling;
  std::shared_ptr<SampleSource> source;
  size_t index = 0;
  double oct_um_per_column = kMissing;
};

struct VideoInputs {
  std::vector<VideoInput> videos;
  size_t unread_folders = 0;  ///< Each has been logged with its cause.
};

/// `options.inputs` are one dataset, or anything that `import` takes, which becomes frames by `sampling`.
VideoInputs open_video_inputs(const MediaOptions& options, const Sampling& sampling);

inline VideoInputs open_video_inputs(const fs::path& path, const Sampling& sampling) {
  return open_video_inputs(MediaOptions{.inputs = {path}}, sampling);
}

}  // namespace vitreo
