#pragma once

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "data/label_table.h"
#include "data/vocabulary.h"

namespace vitreo {

/// The pixels of one frame of a stream: rows of interleaved channels (RGB), of one byte each or two for `depth`.
struct ImageShape {
  int width = 0;
  int height = 0;
  int channels = 1;
  int bytes_per_channel = 1;

  size_t bytes() const { return static_cast<size_t>(width) * height * channels * bytes_per_channel; }
  bool operator==(const ImageShape&) const = default;
};

/// The middle one of `length` items in each of `parts` equal runs of them.
inline size_t middle_of_part(size_t part, size_t parts, size_t length) { return (2 * part + 1) * length / (2 * parts); }

/// To the millisecond, as files hold times.
inline double rounded_s(double seconds) { return std::round(seconds * 1000) / 1000; }

/// Something said during the video.
struct Cue {
  double start_s = 0;
  double end_s = 0;
  std::string text;
  bool operator==(const Cue&) const = default;
};

/// A milestone of the operation. `phase` is empty in procedures that have no phases.
struct Keystep {
  /// A cue belongs to the keystep that has its middle.
  bool holds(const Cue& cue) const {
    return cue.start_s + cue.end_s >= 2 * start_s && cue.start_s + cue.end_s < 2 * end_s;
  }

  double start_s = 0;
  double end_s = 0;
  std::string phase;
  std::string text;
  bool operator==(const Keystep&) const = default;
};

/// All that is known about one video, bar its pixels.
struct Sequence {
  std::string id;
  std::string eye_id;  ///< Equal for sequences of one eye, in any dataset. Splits are made by it.
  double fps = 0;
  double oct_um_per_row = kMissing;
  std::map<Stream, ImageShape> streams;
  ImageFormat image_format = ImageFormat::jpg;  ///< Of the stored pictures; masks, depth and volumes are always PNG.
  LabelTable labels;
  std::vector<Cue> narration;
  std::vector<Keystep> keysteps;
  std::string abstract;
  Json details = Json::object();  ///< The rest of sequence.json: `settings`, `camera`, `events`.

  size_t frames() const { return labels.rows(); }

  /// Those of the microscope and the two B-scans that it has.
  std::vector<Stream> main_streams() const {
    std::vector<Stream> main = {Stream::microscope, Stream::oct_along, Stream::oct_across};
    std::erase_if(main, [&](Stream stream) { return !streams.contains(stream); });
    return main;
  }
};

inline double length_s(const Sequence& sequence) { return static_cast<double>(sequence.frames()) / sequence.fps; }

}  // namespace vitreo
