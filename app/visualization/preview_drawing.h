#pragma once

#include <opencv2/core.hpp>

#include "data/source/sample_source.h"

// The parts of a preview, as RGB pictures.
namespace vitreo {

/// One frame of every stream of a batch, side by side. Each is `height` high and an even number of pixels wide.
cv::Mat sensor_strip(const Batch& batch, size_t frame, int height);

/// The frame's labels, and under them `notice` or else what is being said.
cv::Mat caption(const Sequence& sequence, size_t frame, int width, const std::string& notice = "");

inline std::span<const uint8_t> bytes_of(const cv::Mat& picture) { return {picture.datastart, picture.dataend}; }

/// The least height of a video's pictures, and the width of the plot beside them.
constexpr int kVideoHeightPx = 336;
constexpr int kVideoPlotWidthPx = 480;

/// Phases, distance and jaw closure over a whole sequence.
class LabelPlot {
 public:
  LabelPlot(const Sequence& sequence, const std::vector<std::string>& phases, cv::Size size);

  cv::Mat with_cursors(const std::vector<size_t>& frames) const;

  /// A frame of a video: the sensors beside this plot, over the caption. Frame `slot` of the batch is row `row`.
  cv::Mat beside_sensors(const Batch& batch, size_t slot, const Sequence& sequence, size_t row,
                         const std::string& notice = "") const;

 private:
  int x_of(double frame) const;
  void draw_phases(const Sequence& sequence, const std::vector<std::string>& phases);
  void draw_curve(const std::vector<double>& values, const std::string& title, cv::Range rows, double top,
                  const cv::Scalar& colour);

  cv::Mat picture_;
  size_t frames_;
};

}  // namespace vitreo
