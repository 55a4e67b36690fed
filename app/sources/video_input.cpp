#include "app/sources/video_input.h"

#include <ranges>
#include <set>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel/thread_pool.h"
#include "data/dataset/dataset.h"
#include "data/importing/fido.h"
#include "data/importing/recordings.h"
#include "data/video/still_reader.h"

namespace vitreo {
namespace {

constexpr double kViewingFps = 30;
constexpr int kViewingSidePx = 720;

double play_recording(const VideoInput& video, size_t at_once, const VideoInput::Viewer& viewer) {
  check_invariant(at_once == 1 || !video.sampling.online, "frames that may differ in size come singly");
  RecordingReader reader(video.recording, video.sampling);
  const Pictures& info = reader.get_info();
  Progress progress(video.name, static_cast<size_t>(std::ceil(info.duration_s * video.fps)), "frames");
  const auto decode = [&] {
    Batch batch;
    std::vector<double> times_s;
    while (times_s.size() < at_once && reader.advance()) {
      for (const auto& [stream, shape] : info.streams) {
        if (times_s.empty()) batch[stream] = ImageBatch(shape, at_once);
        std::ranges::copy(reader.get_pixels(stream), batch.at(stream).frame(times_s.size()).begin());
      }
      times_s.push_back(static_cast<double>(info.frames - 1) / video.sampling.fps);
    }
    for (auto& [stream, images] : batch) images.count = times_s.size();
    return std::pair(batch, times_s);
  };
  // The next frames are decoded while the viewer has these.
  for (auto next = decode(); !next.second.empty();) {
    auto coming = submit_task(decode);
    viewer(next.first, next.second);
    progress.advance(next.second.size());
    next = coming.get();
  }
  for (const std::string& conversion : info.conversions) log("{}: {}", video.name, conversion);
  return info.duration_s;
}

double play_sequence(const VideoInput& video, size_t at_once, const VideoInput::Viewer& viewer) {
  const auto sequence = video.source->get_sequence_info(video.index);
  const std::vector<double> times_s = sequence->labels.numbers("time_s");
  const std::vector<Stream> streams = sequence->main_streams();
  if (!sequence->streams.contains(Stream::microscope))
    throw InputError("sequence {} has no microscope stream, which the model needs", sequence->id);
  Progress progress(video.name, times_s.size(), "frames");
  for (size_t first = 0; first < times_s.size(); first += at_once) {
    const size_t count = std::min(at_once, times_s.size() - first);
    viewer(video.source->read(frame_range(video.index, first, first + count), streams),
           std::span(times_s).subspan(first, count));
    progress.advance(count);
  }
  return length_s(*sequence);
}

VideoInputs open_dataset(const MediaOptions& options) {
  const bool has_scans = std::ranges::any_of(options.scans | std::views::values, std::not_fn(&fs::path::empty));
  if (options.inputs.size() > 1 || has_scans || options.join || options.frames_fps > 0 ||
      options.stereo != StereoLayout::automatic || !std::isnan(options.oct_um_per_row) ||
      !std::isnan(options.oct_um_per_column))
    throw InputError("{}: is a dataset, which takes neither other inputs nor options that describe recordings",
                     *std::ranges::find_if(options.inputs, Dataset::is_at));
  const auto dataset = std::make_shared<Dataset>(options.inputs[0]);
  VideoInputs inputs;
  for (size_t index = 0; index < dataset->size(); ++index) {
    const auto sequence = dataset->get_sequence_info(index);
    const Json um_per_column = sequence->details.value("oct_um_per_column", Json());
    const bool has_scan =
        sequence->streams.contains(Stream::oct_along) || sequence->streams.contains(Stream::oct_across);
    inputs.videos.push_back({.name = sequence->id,
                             .simulated = dataset->is_simulated(),
                             .fps = sequence->fps,
                             .oct_um_per_row = has_scan ? sequence->oct_um_per_row : kMissing,
                             .source = dataset,
                             .index = index,
                             .oct_um_per_column = um_per_column.is_number() ? um_per_column.get<double>() : kMissing});
  }
  return inputs;
}

void set_scan_spacing(VideoInput& video, const MediaOptions& options) {
  const Footage& microscope = video.recording.microscope;
  if (!video.recording.scans.empty()) video.oct_um_per_row = options.oct_um_per_row;
  for (const Stream stream : {Stream::oct_along, Stream::oct_across}) {
    if (microscope.layout != Layout::fido || !std::isnan(video.oct_um_per_row)) break;
    const Stills scans = fido_stills(microscope.path, stream);
    if (scans.files.empty()) continue;
    const int row_count = StillReader(scans, {.short_side_px = INT_MAX}).shape().height;
    video.oct_um_per_row =
        std::isnan(options.oct_um_per_row) ? fido_um_per_row(microscope.path, row_count) : options.oct_um_per_row;
  }
  if (!std::isnan(video.oct_um_per_row)) video.oct_um_per_column = options.oct_um_per_column;
  if (microscope.layout == Layout::fido && std::isnan(video.oct_um_per_column))
    video.oct_um_per_column = read_fido_um_per_column(microscope.path);
}

}  // namespace

double VideoInput::play(size_t at_once, const Viewer& viewer) const {
  return source ? play_sequence(*this, at_once, viewer) : play_recording(*this, at_once, viewer);
}

VideoInput VideoInput::for_viewing() const {
  VideoInput viewed = *this;
  if (source) return viewed;
  viewed.fps = std::min(RecordingReader(recording, {}).get_info().native_fps, kViewingFps);
  viewed.sampling = {viewed.fps, Crop::none, kViewingSidePx};
  return viewed;
}

Json VideoInput::get_identity() const {
  if (source) return source->get_metadata()["contents_sha256"];
  Material identified = recording;
  identified.eye_id = eye_id_of(recording.microscope);
  return {name, identified.key(), fmt::format("{} {}", oct_um_per_row, oct_um_per_column)};
}

VideoInputs open_video_inputs(const MediaOptions& options, const Sampling& sampling) {
  for (const fs::path& path : options.inputs) {
    if (!fs::exists(path)) throw InputError("{}: no such video or dataset", path);
  }
  if (std::ranges::any_of(options.inputs, Dataset::is_at)) return open_dataset(options);
  const RecordingSearch search = find_recordings(options);
  if (search.microscopes.empty()) throw InputError("{}", search.problems.at(0));
  std::ranges::for_each(search.problems, log_line);
  std::ranges::for_each(search.notes, log_line);

  std::vector<VideoInput> videos(search.microscopes.size());
  NameIndex names;
  std::map<size_t, Material*> recordings;
  std::set<std::string> output_names;
  for (size_t index = 0; index < videos.size(); ++index) {
    const Footage& footage = search.microscopes[index];
    check_has_frame_rate(footage, options);
    VideoInput& video = videos[index] = {.name = footage.name,
                                         .simulated = footage.layout == Layout::fido,
                                         .fps = sampling.fps,
                                         .recording = {.microscope = footage, .frames_fps = options.frames_fps},
                                         .sampling = sampling};
    std::ranges::replace(video.name, '/', '_');
    if (!output_names.insert(video.name).second)
      throw InputError("{}: has the name of another video, so their results would share a file", footage.path);
    add_names(names, footage, index);
    recordings[index] = &video.recording;
  }
  std::ranges::for_each(attach_scans(recordings, names, options), log_line);
  for (VideoInput& video : videos) set_scan_spacing(video, options);
  std::ranges::sort(videos, {}, &VideoInput::name);
  if (sampling.crop.mode == Crop::Mode::rectangle) log("Frames are cropped to {}", format_crop(sampling.crop));
  return {videos, search.problems.size()};
}

}  // namespace vitreo
