#include "data/video/video_reader.h"

#include <ranges>

#include "core/error.h"
#include "data/video/disc.h"
#include "data/video/frame_converter.h"
#include "data/video/framing.h"
#include "data/video/joined_decoder.h"

namespace vitreo {
namespace {

/// `count` frames from all over `video`, or fewer if it is shorter than it states.
std::vector<cv::Mat> sample_frames(const fs::path& video, FrameConverter& converter, size_t count, cv::Size size) {
  constexpr double kUnseekableStepS = 1;
  Decoder decoder = open_video_track(video);
  const FramePointer frame(av_frame_alloc());
  const double step_s =
      decoder.stated_duration_s() > 0 ? decoder.stated_duration_s() / static_cast<double>(count) : kUnseekableStepS;
  std::vector<cv::Mat> images;
  for (size_t i = 0; i < count; ++i) {
    const double target_s = (static_cast<double>(i) + 0.5) * step_s;
    // Key frames can be far apart, so a short video is read through.
    const bool sought = step_s > 3 * kUnseekableStepS && decoder.seek(target_s);
    std::optional<double> time_s = decoder.next(*frame);
    while (!sought && time_s && decoder.end_s() < target_s) time_s = decoder.next(*frame);
    if (time_s) images.push_back(converter.convert(*frame, *frame, *frame, size));
  }
  return images;
}

/// What one file of a recording states about itself.
struct VideoPart {
  fs::path path;
  double duration_s;
  bool states_duration;
  FrameConverter converter;
};

VideoPart describe_part(const Decoder& decoder, AVFrame& first, StereoLayout stereo) {
  return {decoder.path(), decoder.stated_duration_s(), decoder.states_duration(), {decoder, first, stereo}};
}

VideoPart open_later_part(const fs::path& path, const VideoPart& first_part, StereoLayout stereo) {
  constexpr double kAspectTolerance = 0.02;
  Decoder decoder = open_video_track(path);
  const FramePointer frame(av_frame_alloc());
  if (!decoder.next(*frame)) throw InputError("{}: has no frame that can be decoded", path);
  VideoPart part = describe_part(decoder, *frame, stereo);
  const cv::Size2d size = part.converter.get_display_size();
  const cv::Size2d first_size = first_part.converter.get_display_size();
  if (std::abs(size.aspectRatio() / first_size.aspectRatio() - 1) > kAspectTolerance) {
    throw InputError("{}: is {:.0f}x{:.0f}, so it cannot be joined to {}, which is {:.0f}x{:.0f}", path, size.width,
                     size.height, first_part.path, first_size.width, first_size.height);
  }
  return part;
}

}  // namespace

void check_length(const fs::path& footage, double length_s) {
  if (length_s > kLongestVideoS)
    throw InputError("{}: lasts longer than the limit of {} hours", footage, kLongestVideoS / 3600);
}

struct VideoReader::State {
  State(const std::vector<fs::path>& paths, const Sampling& requested)
      : sampling(requested), decoder(paths, requested.fps) {
    check_length(paths[0], decoder.get_decoder().stated_duration_s());
    coming_s = decoder.decode_next(*coming);
    const Decoder& first = decoder.get_decoder();
    native_fps = first.frame_rate();
    if (first.count_tracks(AVMEDIA_TYPE_VIDEO) > 1) track_index = first.stream().index;
    parts.push_back(describe_part(first, *coming, sampling.stereo));
    for (const fs::path& path : paths | std::views::drop(1))
      parts.push_back(open_later_part(path, parts[0], sampling.stereo));
    for (const VideoPart& part : parts) stated_duration_s += part.duration_s;
    check_length(paths[0], stated_duration_s);
    framing.emplace(parts[0].converter.get_display_size(), sampling, paths[0], [&](cv::Size size) {
      std::vector<cv::Mat> images;
      for (VideoPart& part : parts)
        images.append_range(sample_frames(part.path, part.converter, (kDiscSamples - 1) / parts.size() + 1, size));
      return images;
    });
  }

  void advance() {
    std::swap(previous, shown);
    std::swap(shown, coming);
    image.release();
    shown_part = decoder.get_part_starts_s().size() - 1;
    end_s = decoder.get_end_s();
    check_length(parts[shown_part].path, end_s);
    coming_s = decoder.decode_next(*coming);
  }

  /// Makes `shown` the next frame to hand out, and gives its time.
  std::optional<double> step() {
    const double time_s = static_cast<double>(sampled_count) / sampling.fps;
    if (sampled_count == 0) advance();
    while (coming_s && *coming_s <= time_s + decoder.get_rounding_s()) advance();
    if (!coming_s && sampled_count > 0 && time_s >= end_s - 2 * decoder.get_rounding_s()) return std::nullopt;
    ++sampled_count;
    return time_s;
  }

  cv::Mat convert_shown(cv::Size size) {
    return parts[shown_part].converter.convert(previous->width > 0 ? *previous : *shown, *shown,
                                               coming_s && !sampling.online ? *coming : *shown, size);
  }

  Sampling sampling;
  JoinedDecoder decoder;
  std::vector<VideoPart> parts;
  std::optional<Framing> framing;
  std::optional<int> track_index;  ///< Set if the file has several video tracks.
  double native_fps = 0;
  double stated_duration_s = 0;
  FramePointer previous{av_frame_alloc()};
  FramePointer shown{av_frame_alloc()};
  FramePointer coming{av_frame_alloc()};
  std::optional<double> coming_s;
  size_t shown_part = 0;
  double end_s = 0;
  size_t sampled_count = 0;
  cv::Mat image;  ///< Of `shown`, once it has been asked for.
};

VideoReader::VideoReader(const fs::path& video, const Sampling& sampling) : VideoReader(std::vector{video}, sampling) {}

VideoReader::VideoReader(const std::vector<fs::path>& parts, const Sampling& sampling) {
  check_invariant(sampling.fps > 0 && sampling.short_side_px > 0, "a sampling has a rate and a size");
  state_ = std::make_unique<State>(parts, sampling);
}

VideoReader::~VideoReader() = default;

ImageShape VideoReader::shape() const { return state_->framing->shape(); }

double VideoReader::duration_s() const { return state_->coming_s ? state_->stated_duration_s : state_->end_s; }

bool VideoReader::knows_duration() const {
  return !state_->coming_s || std::ranges::all_of(state_->parts, &VideoPart::states_duration);
}

double VideoReader::native_fps() const { return state_->native_fps; }

std::optional<VideoFrame> VideoReader::next() {
  State& state = *state_;
  const std::optional<double> time_s = state.step();
  if (!time_s) return std::nullopt;
  if (state.image.empty()) {
    state.framing->follow([&](cv::Size size) { return state.convert_shown(size); });
    state.image = state.framing->cut(state.convert_shown(state.framing->scaled_size()));
  }
  return VideoFrame{*time_s, shape(), {state.image.data, shape().bytes()}};
}

std::vector<double> VideoReader::get_part_starts_s() const { return state_->decoder.get_part_starts_s(); }

std::vector<std::string> VideoReader::list_conversions() const {
  std::vector<std::string> conversions;
  if (state_->track_index) conversions.push_back(fmt::format("track {}", *state_->track_index));
  for (const VideoPart& part : state_->parts) {
    for (const std::string& conversion : part.converter.list_conversions()) {
      if (!std::ranges::contains(conversions, conversion)) conversions.push_back(conversion);
    }
  }
  return conversions;
}

std::string read_start_timecode(const fs::path& video) { return open_video_track(video).get_start_timecode(); }

std::vector<double> frame_times_s(const fs::path& video) {
  Decoder decoder = open_video_track(video);
  std::vector<double> times_s;
  if (decoder.clock_may_jump()) {
    const FramePointer frame(av_frame_alloc());
    while (const std::optional<double> time_s = decoder.next(*frame)) times_s.push_back(*time_s);
    return times_s;
  }
  bool all_timed = true;
  while (const AVPacket* packet = decoder.next_packet()) {
    if ((packet->flags & AV_PKT_FLAG_DISCARD) != 0) continue;
    all_timed = all_timed && packet->pts != AV_NOPTS_VALUE;
    times_s.push_back(decoder.seconds(packet->pts));
  }
  // Formats that leave out a frame's time play at an even rate.
  for (size_t i = 0; !all_timed && i < times_s.size(); ++i) times_s[i] = static_cast<double>(i) / decoder.frame_rate();
  std::ranges::sort(times_s);
  return times_s;
}

bool is_video_file(const fs::path& path) {
  static const auto extensions = split(
      ".3gp .asf .avi .divx .dv .f4v .flv .h264 .h265 .hevc .m2t .m2ts .m2v .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf "
      ".nut .ogv .qt .ts .vob .webm .wmv .y4m",
      " ");
  return std::ranges::contains(extensions, lower(path.extension().string()));
}

}  // namespace vitreo
