#include "data/video/decoder.h"

#include <array>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel/threads.h"
#include "data/video/dicom.h"
#include "data/video/track_selection.h"

namespace vitreo {
namespace {

constexpr int64_t kMostPixels = int64_t{8192} * 8192;
constexpr double kMostPixelAspect = 8;

/// Broadcast streams and joined recordings restart their clock; players go straight on.
constexpr double kClockJumpS = 10;

}  // namespace

std::string av_error_text(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(status, text.data(), text.size());
  return text.data();
}

Decoder::Decoder(fs::path path, AVMediaType type, std::string_view language) : path_(std::move(path)) {
  av_log_set_level(AV_LOG_QUIET);
  if (!fs::is_regular_file(path_))
    throw InputError("{}: {}", path_, fs::exists(path_) ? "is not a file" : "no such file");
  check_is_not_dicom(path_);
  const auto check = [&](int status) {
    if (status < 0) throw InputError("{}: cannot be read as a video ({})", path_, av_error_text(status));
  };
  const std::string url = "file:" + path_.string();
  AVIOContext* file = nullptr;
  check(avio_open(&file, url.c_str(), AVIO_FLAG_READ));
  file_.reset(file);

  AVFormatContext* container = avformat_alloc_context();
  container->pb = file;
  container->protocol_whitelist = av_strdup("none");
  check(avformat_open_input(&container, url.c_str(), nullptr, nullptr));
  container_.reset(container);
  check(avformat_find_stream_info(container, nullptr));
  if (container->start_time != AV_NOPTS_VALUE) origin_s_ = static_cast<double>(container->start_time) / AV_TIME_BASE;
  stream_ = select_track(*container, type, language);
  if (has_track() && int64_t{stream_->codecpar->width} * stream_->codecpar->height > kMostPixels) {
    throw InputError("{}: is {}x{}, which is more pixels than the limit of 8192x8192", path_, stream_->codecpar->width,
                     stream_->codecpar->height);
  }
}

void Decoder::open_codec() {
  const AVCodec* codec = avcodec_find_decoder(stream_->codecpar->codec_id);
  codec_.reset(avcodec_alloc_context3(codec));
  avcodec_parameters_to_context(codec_.get(), stream_->codecpar);
  codec_->pkt_timebase = stream_->time_base;
  codec_->max_pixels = kMostPixels;
  // Frame threads wait for each other, so one more than the cores keeps them all busy.
  codec_->thread_count = get_thread_budget() == 1 ? 1 : std::min(get_thread_budget() + 1, 16);
  if (codec == nullptr || avcodec_open2(codec_.get(), codec, nullptr) < 0) {
    throw InputError("{}: this FFmpeg cannot decode its {} track", path_,
                     avcodec_get_name(stream_->codecpar->codec_id));
  }
}

double Decoder::stated_duration_s() const {
  if (container_->duration == AV_NOPTS_VALUE) return 0;
  // Matroska states when the file ends, not how long it lasts.
  const bool states_end = std::string_view(container_->iformat->name).starts_with("matroska");
  return static_cast<double>(container_->duration) / AV_TIME_BASE - (states_end ? origin_s_ : 0);
}

double Decoder::frame_rate() const {
  const bool is_bare = (container_->iformat->flags & AVFMT_NOTIMESTAMPS) != 0;
  for (const AVRational rate :
       {is_bare ? stream_->codecpar->framerate : stream_->avg_frame_rate, stream_->r_frame_rate}) {
    if (rate.num > 0 && rate.den > 0) return av_q2d(rate);
  }
  return 25;  // as FFmpeg plays a stream that states none
}

AVRational Decoder::pixel_aspect(AVFrame& frame) const {
  const AVRational aspect = av_guess_sample_aspect_ratio(container_.get(), stream_, &frame);
  if (aspect.num <= 0) return {1, 1};
  if (std::max(av_q2d(aspect), 1 / av_q2d(aspect)) > kMostPixelAspect)
    throw InputError("{}: states pixels of {}:{}, past the limit of {}:1", path_, aspect.num, aspect.den,
                     kMostPixelAspect);
  return aspect;
}

double Decoder::seconds(int64_t timestamp) const {
  return static_cast<double>(timestamp) * av_q2d(stream_->time_base) - origin_s_;
}

const AVPacket* Decoder::next_packet() {
  while (true) {
    av_packet_unref(packet_.get());
    const int status = av_read_frame(container_.get(), packet_.get());
    if (status == AVERROR(ENOMEM)) throw std::bad_alloc();
    if (status < 0 && file_->error < 0 && file_->error != AVERROR_EOF)
      throw InputError("{}: cannot be read ({})", path_, av_error_text(file_->error));
    // A transport stream says this in a stretch where it finds no packet.
    if (status == AVERROR(EAGAIN) && avio_feof(file_.get()) == 0) {
      ++damaged_;
      continue;
    }
    if (status < 0) return nullptr;
    if (const int64_t start = std::max(packet_->pts, packet_->dts); start != AV_NOPTS_VALUE) {
      const double tick_s = av_q2d(container_->streams[packet_->stream_index]->time_base);
      read_until_s_ = std::max(read_until_s_, static_cast<double>(start + packet_->duration) * tick_s - origin_s_);
    }
    if (packet_->stream_index == stream_->index) return packet_.get();
  }
}

std::optional<double> Decoder::next(AVFrame& frame) {
  if (!codec_) open_codec();
  while (true) {
    const int status = avcodec_receive_frame(codec_.get(), &frame);
    if (status >= 0) return place_in_time(frame);
    if (status == AVERROR_EOF || (status == AVERROR(EAGAIN) && drained_)) return std::nullopt;
    if (status == AVERROR(ENOMEM)) throw std::bad_alloc();
    if (status != AVERROR(EAGAIN)) {
      ++damaged_;
      continue;
    }
    const AVPacket* packet = next_packet();
    drained_ = packet == nullptr;
    if (is_needed_ && !drained_) {
      codec_->skip_frame =
          packet->pts == AV_NOPTS_VALUE || is_needed_(seconds(packet->pts)) ? AVDISCARD_DEFAULT : AVDISCARD_NONREF;
    }
    if (avcodec_send_packet(codec_.get(), packet) < 0) ++damaged_;
  }
}

std::vector<std::string> Decoder::decode_subtitle(const AVPacket& packet) {
  if (!codec_) open_codec();
  AVSubtitle subtitle{};
  int has_subtitle = 0;
  if (const int status = avcodec_decode_subtitle2(codec_.get(), &subtitle, &has_subtitle, &packet); status < 0)
    throw InputError("{}: its subtitle track cannot be decoded ({})", path_, av_error_text(status));
  std::vector<std::string> events;
  for (const AVSubtitleRect* rectangle : std::span(subtitle.rects, subtitle.num_rects)) {
    if (rectangle->ass != nullptr) events.emplace_back(rectangle->ass);
  }
  avsubtitle_free(&subtitle);
  return events;
}

void Decoder::discard_other_tracks() {
  for (AVStream* track : std::span(container_->streams, container_->nb_streams)) {
    if (track != stream_) track->discard = AVDISCARD_ALL;
  }
}

std::string Decoder::get_start_timecode() const {
  for (const AVDictionary* tags : {stream_->metadata, container_->metadata}) {
    if (const AVDictionaryEntry* tag = av_dict_get(tags, "timecode", nullptr, 0)) return tag->value;
  }
  return "";
}

size_t Decoder::count_tracks(AVMediaType type) const {
  return std::ranges::count(std::span(container_->streams, container_->nb_streams), type,
                            [](const AVStream* track) { return track->codecpar->codec_type; });
}

double Decoder::place_in_time(const AVFrame& frame) {
  double time_s =
      frame.best_effort_timestamp == AV_NOPTS_VALUE ? end_s_ : seconds(frame.best_effort_timestamp) - jumps_s_;
  const double gap_s = time_s - end_s_;
  const bool jumps = clock_may_jump() && (gap_s > kClockJumpS || gap_s < -0.5);
  // AVI stores only when frames are decoded, so all of them come out late by the decoder's delay.
  if (frames_ == 0 ? frame.pts == AV_NOPTS_VALUE : jumps) {
    jumps_s_ += gap_s;
    time_s = end_s_;
  }
  if (frame.sample_rate > 0) {
    end_s_ = time_s + static_cast<double>(frame.nb_samples) / frame.sample_rate;
  } else {
    end_s_ = time_s +
             (frame.duration > 0 ? static_cast<double>(frame.duration) * av_q2d(stream_->time_base) : 1 / frame_rate());
  }
  ++frames_;
  if (frame.decode_error_flags != 0) ++damaged_;
  return time_s;
}

bool Decoder::seek(double time_s) {
  const auto timestamp = static_cast<int64_t>((time_s + origin_s_) / av_q2d(stream_->time_base));
  if (av_seek_frame(container_.get(), stream_->index, timestamp, AVSEEK_FLAG_BACKWARD) < 0) return false;
  if (codec_) avcodec_flush_buffers(codec_.get());
  drained_ = false;
  frames_ = 0;
  return true;
}

void Decoder::decode_only(std::function<bool(double)> is_needed) {
  // Elsewhere a packet's time may not be its frame's, or a frame marked as no reference may still serve as one.
  if (stream_->codecpar->codec_id == AV_CODEC_ID_H264 && stream_->codecpar->field_order == AV_FIELD_PROGRESSIVE &&
      !clock_may_jump()) {
    is_needed_ = std::move(is_needed);
  }
}

void Decoder::check_whole() const {
  // FFmpeg shortens the duration of an AVI file that breaks off, but not its number of frames.
  const bool is_avi = std::string_view(container_->iformat->name) == "avi";
  const double stated_s = is_avi && stream_->codecpar->codec_type == AVMEDIA_TYPE_VIDEO
                              ? static_cast<double>(stream_->nb_frames) * av_q2d(stream_->time_base)
                              : stated_duration_s();
  const double reached_s = std::max(read_until_s_, end_s_);
  if (states_duration() && reached_s < 0.98 * stated_s - 1) {
    throw InputError(
        "{}: breaks off after {:.1f} s of {:.1f} s; copy it again, or keep that part with `ffmpeg -i IN -c copy OUT`",
        path_, reached_s, stated_s);
  }
  if (damaged_ > 0) log("{}: {} frames are damaged, and are taken as a player shows them", path_, damaged_);
}

}  // namespace vitreo
