#include "app/visualization/overlay.h"

#include "app/visualization/preview_drawing.h"
#include "data/video/video_writer.h"

namespace vitreo {

void write_overlay(const fs::path& path, const VideoInput& video, const LabelTable& predicted,
                   const std::vector<std::string>& phases, const std::string& notice) {
  constexpr size_t kFramesPerRead = 8;
  const VideoInput viewed = video.for_viewing();
  const Sequence shown{.id = video.name, .fps = video.fps, .labels = predicted};
  std::optional<LabelPlot> plot;
  std::optional<VideoWriter> writer;
  viewed.play(kFramesPerRead, [&](const Batch& frames, std::span<const double> times_s) {
    const int height = std::max(frames.at(Stream::microscope).shape.height / 2 * 2, kVideoHeightPx);
    if (!plot) plot.emplace(shown, phases, cv::Size(kVideoPlotWidthPx, height));
    for (size_t i = 0; i < times_s.size(); ++i) {
      const size_t row = std::min(static_cast<size_t>(times_s[i] * video.fps + 1e-3), predicted.rows() - 1);
      const cv::Mat picture = plot->beside_sensors(frames, i, shown, row, notice);
      if (!writer) writer.emplace(partial_path(path), picture.cols, picture.rows, viewed.fps);
      writer->add(bytes_of(picture));
    }
  });
  writer->finish();
  publish(partial_path(path), path);
}

}  // namespace vitreo
