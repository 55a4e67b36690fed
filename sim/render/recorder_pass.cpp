#include "sim/render/recorder_pass.h"

#include <opencv2/imgproc.hpp>

namespace vitreo {
namespace {

/// Positions and sizes are fractions of the image.
class OverlayCanvas {
 public:
  explicit OverlayCanvas(Size size)
      : colour_(cv::Mat::zeros(size.height, size.width, CV_8UC3)), coverage_(cv::Mat::zeros(colour_.size(), CV_8U)) {}

  void draw_text(const std::string& text, cv::Point2d position, double height) {
    const int thickness = 1 + colour_.rows / 600;
    const double scale =
        cv::getFontScaleFromHeight(cv::FONT_HERSHEY_SIMPLEX, static_cast<int>(height * colour_.rows) + 3, thickness);
    for (const auto& [image, value] : {std::pair(colour_, 235), std::pair(coverage_, 255)}) {
      cv::putText(image, text, to_pixels(position), cv::FONT_HERSHEY_SIMPLEX, scale, cv::Scalar::all(value), thickness,
                  cv::LINE_AA);
    }
  }

  void fill_rectangle(cv::Point2d corner, cv::Point2d size, const cv::Scalar& colour) {
    const cv::Rect2d rectangle(to_pixels(corner), to_pixels(corner + size));
    cv::rectangle(colour_, rectangle, colour, cv::FILLED);
    cv::rectangle(coverage_, rectangle, 255, cv::FILLED);
  }

  /// Premultiplied RGBA.
  Address upload(gpu::CommandList& commands) const {
    cv::Mat merged;
    cv::merge(std::vector{colour_, coverage_}, merged);
    return commands.upload(std::span(merged.data, merged.total() * merged.elemSize()));
  }

 private:
  cv::Point2d to_pixels(cv::Point2d position) const { return {position.x * colour_.cols, position.y * colour_.rows}; }

  cv::Mat colour_;
  cv::Mat coverage_;
};

void draw_logo(OverlayCanvas& canvas, const SimulationModel& model) {
  Random random(model.key.child("logo"));
  const cv::Point2d corner(random.chance(0.5F) ? 0.02 : 0.87, 0.02);
  canvas.fill_rectangle(corner, {0.11, 0.07},
                        {random.uniform(0, 200), random.uniform(0, 200), random.uniform(80, 255)});
  canvas.draw_text(random.pick(std::array{"EYE", "VR", "OR 2", "REC"}), corner + cv::Point2d(0.008, 0.05), 0.02);
  canvas.draw_text(fmt::format("Case {}  {}G", 1 + random.index(99), model.scene.instruments.gauge), {0.02, 0.98},
                   0.018);
}

}  // namespace

void add_recorder_inputs(gpu::CommandList& commands, std::span<const ResidentFrame> frames, std::span<View> views) {
  std::map<std::pair<const SimulationModel*, std::string_view>, Address> overlays;
  for (const auto& [frame, view] : std::views::zip(frames, views)) {
    const Scene& scene = frame.model->scene;
    view.jpeg_quality = scene.camera.compression_quality;
    if (!scene.camera.logo && frame.caption.empty()) continue;
    const auto [overlay, is_new] = overlays.try_emplace({frame.model.get(), frame.caption});
    if (is_new) {
      OverlayCanvas canvas(scene.microscope.size);
      if (scene.camera.logo) draw_logo(canvas, *frame.model);
      if (!frame.caption.empty()) canvas.draw_text(std::string(frame.caption), {0.1, 0.92}, 0.03);
      overlay->second = canvas.upload(commands);
    }
    view.overlay = overlay->second;
  }
}

void record_recorder_artefacts(gpu::CommandList& commands, std::span<const View> views, Address views_address,
                               Address rgb, gpu::ScratchBuffer& planes) {
  const ivec2 size(views[0].size_px);
  const ivec2 padded_size = (size + 15) / 16 * 16;
  RecorderPass pass{views_address, rgb, {}, size, padded_size};
  const auto dispatch = [&](std::string_view shader, ivec2 invocation_counts) {
    commands.dispatch({shader, {size.x % 4 == 0}},
                      {gpu::divide_up(invocation_counts.x, 8), gpu::divide_up(invocation_counts.y, 8), views.size()},
                      pass);
  };
  if (std::ranges::any_of(views, [](const View& view) { return (view.overlay.low | view.overlay.high) != 0; }))
    dispatch("recorder/overlay.comp", padded_size / ivec2(4, 1));
  if (std::ranges::all_of(views, [](const View& view) { return view.jpeg_quality == 100; })) return;
  const ivec2 planes_size(padded_size.x, 3 * padded_size.y / 2);
  pass.planes = planes.reserve(commands, views.size() * planes_size.x * planes_size.y).get_address();
  dispatch("recorder/split_planes.comp", padded_size / ivec2(8, 2));
  dispatch("recorder/quantize.comp", planes_size / 8);
  dispatch("recorder/merge_planes.comp", padded_size / ivec2(8, 2));
}

}  // namespace vitreo
