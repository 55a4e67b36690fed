#include "app/runs/trained_model.h"

#include <opencv2/imgproc.hpp>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel/threads.h"
#include "data/video/disc.h"
#include "data/video/framing.h"

namespace vitreo {
namespace {

Run adjusted(Run run, const std::vector<std::string>& sets) {
  run.adjust(sets, {"device", "precision"});
  return run;
}

size_t frames_at_once(bool online) { return online ? 1 : VideoInput::kUsualFramesAtOnce; }

}  // namespace

TrainedModel::TrainedModel(const fs::path& run, const std::vector<std::string>& sets)
    : run_(adjusted(Run::read(run), sets)),
      capabilities_(vitreo::get_capabilities(run_)),
      predictor_(run_.recipe, run_.phases, run_.weights()) {}

Method TrainedModel::method_for(bool has_scans, bool online) const {
  if (online && !predictor_.has_online_model())
    throw InputError("{}: has no online model; train with stage_c.online, starting each stage from this run",
                     run_.folder);
  return online ? Method::online : has_scans ? Method::microscope_oct : Method::microscope;
}

TrainedModel::Watched TrainedModel::follow(const VideoInput& video, bool online,
                                           const std::function<double(const VideoInput::Viewer&)>& play) const {
  Watched result{};
  std::unique_ptr<Watcher> watcher;
  const auto start_watcher = [&](const Batch& frames) {
    ScanGeometry geometry{{}, video.oct_um_per_row, video.oct_um_per_column};
    for (const auto& [stream, images] : frames) geometry.streams[stream] = images.shape;
    const auto window =
        online ? std::unexpected("--online uses the microscope alone") : capabilities_.find_scan_window(geometry);
    if (!window && geometry.has_any_scan()) {
      result.scan_notice = fmt::format("The B-scans are not used: {}.", window.error());
      log("{}: {}", video.name, result.scan_notice);
    }
    result.method = method_for(window.has_value(), online);
    watcher = predictor_.watch({{result.method}, video.fps, window.value_or(ScanWindow()), online});
  };
  std::vector<double> all_times_s;
  result.duration_s = play([&](const Batch& frames, std::span<const double> times_s) {
    if (!watcher) start_watcher(frames);
    watcher->add(frames);
    all_times_s.append_range(times_s);
  });
  if (!watcher) throw InputError("{}: has no frames", video.name);
  result.table = capabilities_.mask_estimates(result.method, watcher->finish(all_times_s).at(result.method));
  return result;
}

TrainedModel::Watched TrainedModel::watch(VideoInput video, bool online,
                                          const std::function<void(const Batch&)>& also) const {
  video.sampling.online = online;
  return follow(video, online, [&](const VideoInput::Viewer& viewer) {
    return video.play(frames_at_once(online), [&](const Batch& frames, std::span<const double> times_s) {
      viewer(frames, times_s);
      if (also) also(frames);
    });
  });
}

std::map<std::string, LabelTable> TrainedModel::predict(const fs::path& input, bool online) const {
  std::map<std::string, LabelTable> tables;
  for (const VideoInput& video : open_video_inputs(input, run_.sampling).videos)
    tables[video.name] = watch(video, online).table;
  return tables;
}

LabelTable TrainedModel::predict(std::span<const uint8_t> rgb, ImageShape shape, double fps, bool online) const {
  if (rgb.empty()) throw InputError("there are no frames to predict");
  if (!std::isfinite(fps) || fps <= 0) throw InputError("fps must be above 0, not {}", fps);
  const size_t count = rgb.size() / shape.bytes();
  const auto scaled = [&](size_t frame, cv::Size size) {
    const cv::_InputArray bytes(&rgb[frame * shape.bytes()], static_cast<int>(shape.bytes()));
    cv::Mat picture;
    cv::resize(bytes.getMat().reshape(3, shape.height), picture, size, 0, 0, cv::INTER_AREA);
    return picture;
  };
  Sampling sampling = run_.sampling;
  if (sampling.crop == Crop::none) sampling.short_side_px = shape.height;  // so that tips are in the given pixels
  sampling.online = online;
  Framing framing(cv::Size(shape.width, shape.height), sampling, "the frames", [&](cv::Size size) {
    std::vector<cv::Mat> pictures(kDiscSamples);
    for (size_t i = 0; i < pictures.size(); ++i) pictures[i] = scaled(middle_of_part(i, pictures.size(), count), size);
    return pictures;
  });
  const auto play = [&](const VideoInput::Viewer& viewer) {
    for (size_t first = 0; first < count; first += frames_at_once(online)) {
      framing.follow([&](cv::Size size) { return scaled(first, size); });
      const ImageBatch images(framing.shape(), std::min(frames_at_once(online), count - first));
      std::vector<double> times_s(images.count);
      parallel_for(images.count, [&](size_t i) {
        std::copy_n(framing.cut(scaled(first + i, framing.scaled_size())).data, images.shape.bytes(),
                    images.frame(i).begin());
        times_s[i] = static_cast<double>(first + i) / fps;
      });
      viewer({{Stream::microscope, images}}, times_s);
    }
    return static_cast<double>(count) / fps;
  };
  return follow({.name = "the frames", .fps = fps}, online, play).table;
}

}  // namespace vitreo
