#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

#include <functional>
#include <memory>

#include "core/files.h"

namespace vitreo {

template <auto Free>
struct AvDeleter {
  void operator()(auto* object) const { Free(&object); }
};

/// Owns one of FFmpeg's objects, which `Free` takes by the address of its pointer.
template <class Object, auto Free>
using AvPointer = std::unique_ptr<Object, AvDeleter<Free>>;
using FramePointer = AvPointer<AVFrame, av_frame_free>;

std::string av_error_text(int status);

/// One video, audio or subtitle track of a media file, on a player's clock, which starts at 0. It opens that file
/// alone: a playlist can reach neither the network nor other files.
class Decoder {
 public:
  /// `language` chooses among several tracks of `type`.
  Decoder(fs::path path, AVMediaType type, std::string_view language = "");

  /// A file may lack the track; nothing else may be called then.
  bool has_track() const { return stream_ != nullptr; }
  const AVStream& stream() const { return *stream_; }
  const fs::path& path() const { return path_; }
  double stated_duration_s() const;

  /// Otherwise that duration is FFmpeg's guess.
  bool states_duration() const { return container_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM; }
  bool clock_may_jump() const { return (container_->iformat->flags & AVFMT_TS_DISCONT) != 0; }

  double frame_rate() const;
  AVRational pixel_aspect(AVFrame& frame) const;

  /// The track's next packet, undecoded, or null at the end.
  const AVPacket* next_packet();
  double seconds(int64_t timestamp) const;

  /// Decodes the next frame, and gives the time at which it starts.
  std::optional<double> next(AVFrame& frame);

  bool has_decoded_frame() const { return frames_ > 0; }

  /// Decodes a packet of a subtitle track into ASS events.
  std::vector<std::string> decode_subtitle(const AVPacket& packet);

  /// Speeds up `next_packet`, but `check_whole` must not be called afterwards.
  void discard_other_tracks();

  /// The timecode of the first frame, or empty.
  std::string get_start_timecode() const;

  size_t count_tracks(AVMediaType type) const;

  /// When the latest frame ends.
  double end_s() const { return end_s_; }

  /// Goes to a key frame near that time, if the file allows it.
  bool seek(double time_s);

  /// `is_needed` sees the time of each packet in stored order. The others may be left undecoded.
  void decode_only(std::function<bool(double)> is_needed);

  /// At the end: refuses a file that broke off early, and reports damage that a player would have played through.
  void check_whole() const;

 private:
  void open_codec();
  double place_in_time(const AVFrame& frame);

  fs::path path_;
  AvPointer<AVIOContext, avio_closep> file_;
  AvPointer<AVFormatContext, avformat_close_input> container_;
  AvPointer<AVCodecContext, avcodec_free_context> codec_;
  AvPointer<AVPacket, av_packet_free> packet_{av_packet_alloc()};
  AVStream* stream_ = nullptr;
  std::function<bool(double)> is_needed_;
  double origin_s_ = 0;
  double jumps_s_ = 0;
  double end_s_ = 0;
  double read_until_s_ = 0;
  size_t frames_ = 0;
  size_t damaged_ = 0;
  bool drained_ = false;
};

}  // namespace vitreo
