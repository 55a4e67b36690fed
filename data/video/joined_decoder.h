#pragma once

#include <set>

#include "data/video/decoder.h"

namespace vitreo {

/// Opens the main video track; a file without one is an InputError.
Decoder open_video_track(const fs::path& video);

/// Decodes the files of one recording in order, on one clock: each starts when the last frame of the one before ends.
class JoinedDecoder {
 public:
  /// Frames that are not on show at any multiple of 1 / `fps` seconds may be skipped.
  JoinedDecoder(std::vector<fs::path> parts, double fps);
  JoinedDecoder(const JoinedDecoder&) = delete;
  JoinedDecoder& operator=(const JoinedDecoder&) = delete;
  ~JoinedDecoder() = default;

  /// Decodes the next frame, and returns the time at which it starts. A part that breaks off early is an InputError.
  std::optional<double> decode_next(AVFrame& frame);

  /// Of the part that the latest frame came from.
  const Decoder& get_decoder() const { return *decoder_; }

  /// When the latest frame ends.
  double get_end_s() const { return part_starts_s_.back() + decoder_->end_s(); }

  /// For each part that has been opened.
  const std::vector<double>& get_part_starts_s() const { return part_starts_s_; }

  /// Half a tick of a container that counts in milliseconds, and so rounds a frame's time either way.
  double get_rounding_s() const { return rounding_s_; }

 private:
  void open_part();
  bool may_be_shown(double time_s);

  std::vector<fs::path> parts_;
  double fps_;
  std::optional<Decoder> decoder_;
  std::vector<double> part_starts_s_ = {0};
  double rounding_s_ = 0;
  std::set<double> known_times_s_;
};

}  // namespace vitreo
