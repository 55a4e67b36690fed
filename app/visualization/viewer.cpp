#include "app/visualization/viewer.h"

#include <opencv2/imgproc.hpp>

#include "app/runs/held_out.h"
#include "app/runs/trained_model.h"
#include "core/assets.h"
#include "core/log.h"
#include "core/parallel/threads.h"
#include "data/image.h"
#include "eval/report/charts.h"
#include "eval/report/page.h"
#include "sim/surgery/scan_lines.h"

namespace vitreo {
namespace {

constexpr size_t kMostPictures = 1000;
constexpr size_t kMostPoints = 20000;
constexpr size_t kFramesAtOnce = 16;
constexpr int kPictureHeightPx = 400;
constexpr int kThumbnailHeightPx = 160;

std::string picture_url(const ImageBatch& images, size_t slot, bool mask, int most_height_px) {
  cv::Mat picture(images.shape.height, images.shape.width, CV_8UC(images.shape.channels), images.frame(slot).data());
  if (picture.rows > most_height_px) {
    const cv::Size size(std::max(picture.cols * most_height_px / picture.rows, 1), most_height_px);
    cv::resize(picture, picture, size, 0, 0, mask ? cv::INTER_NEAREST_EXACT : cv::INTER_AREA);
  }
  const ImageFormat format = mask ? ImageFormat::png : ImageFormat::jpg;
  return data_url(encode_image({picture.datastart, picture.dataend},
                               {picture.cols, picture.rows, images.shape.channels}, format, 75),
                  mask ? "png" : "jpeg");
}

std::vector<FrameRef> at_most(size_t count, size_t index, const Sequence& sequence) {
  return frame_range(index, 0, sequence.frames(), (sequence.frames() + count - 1) / count);
}

Json pictures_of(SampleSource& source, const Sequence& sequence, const ViewerOptions& options) {
  const std::vector<FrameRef> frames = at_most(kMostPictures, options.index, sequence);
  Json pictures = Json::array();
  Progress progress("Previewing", frames.size(), "frames");
  const auto make = [&](size_t part) {
    const auto some =
        std::span(frames).subspan(part * kFramesAtOnce, std::min(kFramesAtOnce, frames.size() - part * kFramesAtOnce));
    const Batch batch = source.read(some, options.streams);
    std::vector<Json> made;
    for (size_t i = 0; i < some.size(); ++i) {
      Json& picture =
          made.emplace_back(Json{{"frame", some[i].frame}, {"scan_lines", scan_lines_px(sequence, some[i].frame)}});
      for (const auto& [stream, images] : batch)
        picture[name_of(stream)] = picture_url(images, i, is_mask(stream), kPictureHeightPx);
    }
    return made;
  };
  prefetch_ordered(0, (frames.size() + kFramesAtOnce - 1) / kFramesAtOnce, get_thread_budget(), make,
                   [&](size_t /*part*/, std::vector<Json> made) {
                     progress.advance(made.size());
                     std::ranges::move(made, std::back_inserter(pictures));
                   });
  return pictures;
}

Json track_of(const std::string& name, const LabelTable& labels, const std::vector<FrameRef>& points) {
  Json track = {{"name", name}, {"phase", Json::array()}, {"action", Json::array()}};
  for (const char* column : {"phase", "action"}) {
    for (const Segment& segment : labels.segments(column))
      track[column].push_back({segment.label, segment.first, segment.end});
  }
  for (const char* column : {"distance_um", "jaw_closure"}) {
    for (const FrameRef& point : points) track[column].push_back(labels.number(column, point.frame));
  }
  return track;
}

Json grid_of(SampleSource& source, size_t count) {
  std::vector<Json> cells(count);
  parallel_for(count, [&](size_t index) {
    const auto sequence = source.get_sequence_info(index);
    cells[index] = {{"id", sequence->id}, {"abstract", sequence->abstract}};
    const size_t frame = sequence->frames() * 3 / 5;
    for (const auto& [stream, images] : source.read(frame_range(index, frame, frame + 1), sequence->main_streams()))
      cells[index]["pictures"].push_back(picture_url(images, 0, false, kThumbnailHeightPx));
  });
  return cells;
}

/// The values of each setting that varies.
Json drawn_values(const ViewerOptions& options) {
  std::vector<Json> settings(options.sampled);
  parallel_for(settings.size(), [&](size_t index) { settings[index] = options.settings_of(index); });
  std::map<std::string, std::vector<Json>> values;
  for (const Json& drawn : settings) {
    for (const auto& [key, value] : drawn.items()) values[key].push_back(value);
  }
  std::erase_if(values, [](const auto& entry) {
    return std::ranges::count(entry.second, entry.second[0]) == std::ssize(entry.second);
  });
  return values;
}

/// Within a script element, nothing but `<` can end the text.
std::string as_script_data(const Json& data) {
  std::string safe;
  for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace))
    c == '<' ? safe += "\\u003c" : safe += c;
  return safe;
}

}  // namespace

void write_viewer(const fs::path& path, SampleSource& source, const ViewerOptions& options) {
  const auto sequence = source.get_sequence_info(options.index);
  const Json about = source.get_metadata();
  const std::vector<FrameRef> points = at_most(kMostPoints, options.index, *sequence);
  Json data = {{"id", sequence->id},
               {"abstract", sequence->abstract},
               {"fps", sequence->fps},
               {"frames", sequence->frames()},
               {"frames_per_point", points.size() > 1 ? points[1].frame : 1},
               {"mask_classes", about.value("mask_classes", Json::object())},
               {"narration", Json::array()},
               {"tracks", Json::array({track_of("Labels", sequence->labels, points)})}};
  for (const Stream stream : sequence->main_streams())
    data["streams"][name_of(stream)] = {sequence->streams.at(stream).width, sequence->streams.at(stream).height};
  for (const Cue& cue : sequence->narration) data["narration"].push_back({cue.text, cue.start_s, cue.end_s});
  std::vector<std::string> phases = about.at("phases");
  std::string notice = source.is_simulated() ? "These operations are simulated." : "";
  if (!options.run.empty()) {
    const TrainedModel model(options.run, {});
    const Run& run = model.run();
    const RunCapabilities& capabilities = model.get_capabilities();
    const ScanGeometry geometry = get_scan_geometry(*sequence);
    const auto window = capabilities.find_scan_window(geometry);
    if (!window && geometry.has_any_scan()) log("{}: B-scans are not used: {}", sequence->id, window.error());
    const Predictions predictions =
        model.predictor().predict(source, options.index, window ? std::optional(*window) : std::nullopt);
    for (const auto& [method, name] : {std::pair(Method::microscope, "Predicted from the microscope"),
                                       std::pair(Method::microscope_oct, "Predicted with iOCT")}) {
      if (predictions.contains(method))
        data["tracks"].push_back(track_of(name, capabilities.mask_estimates(method, predictions.at(method)), points));
    }
    std::ranges::copy_if(run.phases, std::back_inserter(phases),
                         [&](const std::string& phase) { return !std::ranges::contains(phases, phase); });
    if (!source.is_simulated()) notice = kRealVideoNotice;
    if (read_trained_set(run).contains(source, options.index)) notice += " The run was trained on this eye.";
  }
  data["colours"] = Json::array();
  for (const std::string& phase : phases) data["colours"].push_back({phase, colour_of(phase, phases)});
  data["pictures"] = pictures_of(source, *sequence, options);
  data["grid"] = grid_of(source, options.neighbours);
  data["drawn"] = drawn_values(options);
  write_page(path, options.title, "viewer/body.html",
             {{"notice", notice},
              {"phases", phase_legend(phases)},
              {"sampled", options.sampled},
              {"data", as_script_data(data)},
              {"script", asset("viewer/viewer.js")}});
}

}  // namespace vitreo
