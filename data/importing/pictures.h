#pragma once

#include <array>
#include <memory>

#include "data/dataset/shard.h"
#include "data/importing/footage.h"
#include "data/sequence.h"
#include "data/video/sampling.h"

namespace vitreo {

/// Everything that decides one sequence's pictures.
struct Material {
  Footage microscope;
  std::string eye_id;
  std::map<Stream, Footage> scans;  ///< B-scans that start with the microscope's footage.
  double frames_fps = 0;            ///< Of those that are folders of frames.

  /// Changes whenever the pictures would.
  std::string key() const;
};

/// What was learnt from decoding a recording.
struct Pictures {
  size_t frames = 0;
  double duration_s = 0;
  double native_fps = 0;
  std::map<Stream, ImageShape> streams;
  std::array<double, 2> origin_px = {0, 0};  ///< With `scale`, takes x and y in a still to the stored picture.
  std::array<double, 2> scale = {1, 1};
  std::vector<double> part_starts_s = {0};  ///< For each file of the microscope's footage.
  std::vector<std::string> conversions;     ///< One line for each stream that was deinterlaced, tone-mapped and so on.
};

void to_json(Json& json, const Pictures& pictures);
void from_json(const Json& json, Pictures& pictures);

/// The sampled frames of a recording: the microscope in RGB, and its B-scans in grey at their own size.
class RecordingReader {
 public:
  RecordingReader(const Material& recording, const Sampling& sampling);
  ~RecordingReader();
  RecordingReader(const RecordingReader&) = delete;
  RecordingReader& operator=(const RecordingReader&) = delete;

  /// Moves to the next frame. At the end it returns false, or throws an InputError if the streams differ in duration.
  bool advance();

  /// The current frame of one of `get_info().streams`, until the next `advance`.
  std::span<const uint8_t> get_pixels(Stream stream) const;

  /// `frames` counts those read so far, and `streams` has their current shapes. The rest is final at the end.
  const Pictures& get_info() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// Adds the sampled frames to `shard`, named as those of a sequence without an id.
Pictures extract_pictures(const Material& recording, const Sampling& sampling, ShardWriter& shard);

}  // namespace vitreo
