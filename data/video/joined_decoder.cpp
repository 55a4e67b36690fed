#include "data/video/joined_decoder.h"

#include <cmath>

#include "core/error.h"

namespace vitreo {

Decoder open_video_track(const fs::path& video) {
  Decoder decoder(video, AVMEDIA_TYPE_VIDEO);
  if (!decoder.has_track()) throw InputError("{}: has no video track", video);
  return decoder;
}

JoinedDecoder::JoinedDecoder(std::vector<fs::path> parts, double fps) : parts_(std::move(parts)), fps_(fps) {
  open_part();
}

void JoinedDecoder::open_part() {
  decoder_.emplace(open_video_track(parts_.at(part_starts_s_.size() - 1)));
  const double tick_s = av_q2d(decoder_->stream().time_base);
  rounding_s_ = std::max(rounding_s_, 1e-6 + (tick_s < 0.002 ? tick_s / 2 : 0));
  known_times_s_.clear();
  decoder_->decode_only([this](double time_s) { return may_be_shown(part_starts_s_.back() + time_s); });
}

/// A frame is never sampled if a later one is known to replace it before the next sampling time.
bool JoinedDecoder::may_be_shown(double time_s) {
  constexpr size_t kReorderedFrames = 64;
  const double sampled_s = std::max(std::ceil((time_s - rounding_s_) * fps_), 0.0) / fps_;
  const auto later = known_times_s_.upper_bound(time_s);
  const bool replaced = later != known_times_s_.end() && *later <= sampled_s;
  known_times_s_.insert(time_s);
  if (known_times_s_.size() > kReorderedFrames) known_times_s_.erase(known_times_s_.begin());
  return !replaced;
}

std::optional<double> JoinedDecoder::decode_next(AVFrame& frame) {
  while (true) {
    if (const auto time_s = decoder_->next(frame)) return part_starts_s_.back() + *time_s;
    if (!decoder_->has_decoded_frame()) throw InputError("{}: has no frame that can be decoded", decoder_->path());
    decoder_->check_whole();
    if (part_starts_s_.size() == parts_.size()) return std::nullopt;
    part_starts_s_.push_back(get_end_s());
    open_part();
  }
}

}  // namespace vitreo
