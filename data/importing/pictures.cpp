#include "data/importing/pictures.h"

#include <opencv2/imgproc.hpp>
#include <variant>

#include "core/error.h"
#include "core/log.h"
#include "data/dataset/format.h"
#include "data/image.h"
#include "data/importing/fido.h"
#include "data/video/stereo.h"
#include "data/video/still_reader.h"

namespace vitreo {
namespace {

/// Two recorders are never stopped at quite the same moment.
constexpr double kScanSlackS = 1;

/// One stream's frames, from either kind of reader.
class Track {
 public:
  Track(Stills stills, const Sampling& sampling)
      : path(stills.folder), reader(std::in_place_type<StillReader>, std::move(stills), sampling) {}
  Track(const std::vector<fs::path>& parts, const Sampling& sampling)
      : path(parts.at(0)), reader(std::in_place_type<VideoReader>, parts, sampling) {}

  std::optional<VideoFrame> next() {
    return std::visit([](auto& source) { return source.next(); }, reader);
  }
  double duration_s() const {
    return std::visit([](const auto& source) { return source.duration_s(); }, reader);
  }
  double native_fps() const {
    return std::visit([](const auto& source) { return source.native_fps(); }, reader);
  }
  ImageShape get_shape() const {
    return std::visit([](const auto& source) { return source.shape(); }, reader);
  }
  std::vector<std::string> list_conversions() const {
    return std::visit([](const auto& source) { return source.list_conversions(); }, reader);
  }

  fs::path path;
  std::variant<VideoReader, StillReader> reader;
  cv::Mat latest;
  bool is_mirrored = false;
};

std::map<Stream, Track> open_tracks(const Material& recording, const Sampling& sampling) {
  const Sampling unscaled{sampling.fps, Crop::none, INT_MAX, sampling.online};
  std::map<Stream, Track> tracks;
  const auto open = [&](Stream stream, const Footage& footage, Sampling requested) {
    requested.stereo = footage.stereo;
    if (footage.layout == Layout::video) {
      tracks.try_emplace(stream, footage.list_files(), requested);
    } else {
      tracks.try_emplace(stream, stills_of(footage, recording.frames_fps), requested);
    }
  };
  open(Stream::microscope, recording.microscope, sampling);
  for (const auto& [stream, footage] : recording.scans) open(stream, footage, unscaled);
  if (recording.microscope.layout != Layout::fido) return tracks;
  for (const Stream stream : {Stream::oct_along, Stream::oct_across}) {
    if (Stills scans = fido_stills(recording.microscope.path, stream); !scans.files.empty())
      tracks.try_emplace(stream, std::move(scans), unscaled).first->second.is_mirrored =
          !recording.scans.contains(stream) && is_fido_stream_mirrored(recording.microscope.path, stream);
  }
  return tracks;
}

/// Sets `track.latest` to its next frame. False at its end, where `latest` stays.
bool read_next(Stream stream, Track& track, Pictures& pictures) {
  std::optional<VideoFrame> frame = track.next();
  if (!frame) return false;
  cv::Mat grey;
  if (stream != Stream::microscope) {
    cv::cvtColor(cv::Mat(frame->shape.height, frame->shape.width, CV_8UC3, const_cast<uint8_t*>(frame->rgb.data())),
                 grey, cv::COLOR_RGB2GRAY);
    if (track.is_mirrored) cv::flip(grey, grey, 1);
    frame->shape.channels = 1;
  }
  track.latest =
      grey.empty() ? cv::Mat(frame->shape.height, frame->shape.width, CV_8UC3, const_cast<uint8_t*>(frame->rgb.data()))
                   : grey;
  pictures.streams[stream] = frame->shape;
  return true;
}

void check_lengths_agree(std::map<Stream, Track>& tracks) {
  const Track& microscope = tracks.at(Stream::microscope);
  for (auto& [stream, track] : tracks) {
    if (std::abs(track.duration_s() - microscope.duration_s()) > kScanSlackS) {
      throw InputError("{}: lasts {:.1f} s, but {} lasts {:.1f} s; trim them to the same start and end", track.path,
                       track.duration_s(), microscope.path, microscope.duration_s());
    }
  }
}

}  // namespace

std::string Material::key() const {
  // Increase this when the same files come to give other frames, so that a repeated import decodes them again.
  constexpr int kDecodingVersion = 2;
  std::string text = fmt::format("{} {}", kDecodingVersion, eye_id);
  const auto add_timing = [&](const Footage& footage) {
    const StereoLayout stereo =
        footage.stereo == StereoLayout::automatic ? parse_stereo_layout_in_name(footage.path) : footage.stereo;
    if (stereo != StereoLayout::automatic) text += name_of(stereo);
    if (footage.layout == Layout::video) return;
    const Stills stills = stills_of(footage, frames_fps);
    text += fmt::format(" {}", stills.fps);
    for (const auto& [number, file] : stills.files) text += fmt::format(" {}", number);
  };
  add_timing(microscope);
  for (const auto& [stream, footage] : scans) {
    text += name_of(stream) + eye_id_of(footage);
    add_timing(footage);
  }
  for (const Stream stream : {Stream::oct_along, Stream::oct_across}) {
    if (microscope.layout != Layout::fido) break;
    for (const auto& [number, file] : fido_stills(microscope.path, stream).files)
      text += fmt::format(" {}", file.empty() ? 0 : fs::file_size(file));
  }
  return sha256(text).substr(0, 16);
}

void to_json(Json& json, const Pictures& pictures) {
  json = {{"frames", pictures.frames},
          {"duration_s", pictures.duration_s},
          {"native_fps", pictures.native_fps},
          {"origin_px", pictures.origin_px},
          {"scale", pictures.scale},
          {"part_starts_s", pictures.part_starts_s},
          {"conversions", pictures.conversions}};
  for (const auto& [stream, shape] : pictures.streams)
    json["streams"][name_of(stream)] = {shape.width, shape.height, shape.channels};
}

void from_json(const Json& json, Pictures& pictures) {
  pictures = {json.at("frames"),    json.at("duration_s"), json.at("native_fps"),    {},
              json.at("origin_px"), json.at("scale"),      json.at("part_starts_s"), json.at("conversions")};
  for (const auto& [name, shape] : json.at("streams").items())
    pictures.streams[from_name<Stream>(name).value()] = {shape.at(0), shape.at(1), shape.at(2)};
}

struct RecordingReader::Impl {
  void finish() {
    check_lengths_agree(tracks);
    const Track& microscope = tracks.at(Stream::microscope);
    info.duration_s = microscope.duration_s();
    if (const auto* video = std::get_if<VideoReader>(&microscope.reader))
      info.part_starts_s = video->get_part_starts_s();
    if (const auto* stills = std::get_if<StillReader>(&microscope.reader)) {
      const cv::Point2d origin = stills->framing().place_of({0, 0});
      const cv::Point2d step = stills->framing().place_of({1, 1}) - origin;
      info.origin_px = {origin.x, origin.y};
      info.scale = {step.x, step.y};
    }
    for (const auto& [stream, track] : tracks) {
      if (const auto conversions = track.list_conversions(); !conversions.empty())
        info.conversions.push_back(fmt::format("{}: {}", name_of(stream), fmt::join(conversions, ", ")));
    }
  }

  std::map<Stream, Track> tracks;
  Pictures info;
  bool is_finished = false;
};

RecordingReader::RecordingReader(const Material& recording, const Sampling& sampling)
    : impl_(std::make_unique<Impl>(open_tracks(recording, sampling))) {
  const Track& microscope = impl_->tracks.at(Stream::microscope);
  impl_->info.duration_s = microscope.duration_s();
  impl_->info.native_fps = microscope.native_fps();
  for (const auto& [stream, track] : impl_->tracks)
    impl_->info.streams[stream] = {track.get_shape().width, track.get_shape().height,
                                   stream == Stream::microscope ? 3 : 1};
}

RecordingReader::~RecordingReader() = default;

bool RecordingReader::advance() {
  if (impl_->is_finished) return false;
  if (!read_next(Stream::microscope, impl_->tracks.at(Stream::microscope), impl_->info)) {
    impl_->is_finished = true;
    impl_->finish();
    return false;
  }
  for (auto& [stream, track] : impl_->tracks) {
    if (stream != Stream::microscope) read_next(stream, track, impl_->info);
  }
  ++impl_->info.frames;
  return true;
}

std::span<const uint8_t> RecordingReader::get_pixels(Stream stream) const {
  return {impl_->tracks.at(stream).latest.data, impl_->info.streams.at(stream).bytes()};
}

const Pictures& RecordingReader::get_info() const { return impl_->info; }

Pictures extract_pictures(const Material& recording, const Sampling& sampling, ShardWriter& shard) {
  RecordingReader reader(recording, sampling);
  const Pictures& info = reader.get_info();
  const Sequence nameless;
  const auto expected = static_cast<size_t>(std::ceil(info.duration_s * sampling.fps - 1e-6));
  Progress progress("Reading " + recording.microscope.name, expected, "frames");
  while (reader.advance()) {
    for (const auto& [stream, shape] : info.streams) {
      shard.add(dataset_format::member_name(nameless, info.frames - 1, stream),
                encode_image(reader.get_pixels(stream), shape, ImageFormat::jpg));
    }
    if (info.frames <= expected) progress.advance();
  }
  if (info.frames < expected) progress.advance(expected - info.frames);
  return info;
}

}  // namespace vitreo
