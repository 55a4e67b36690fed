#pragma once

#include "trainer/models/encoder.h"

namespace vitreo {

/// An encoder that first sees the whole frame coarsely, and finds the tip there.
class TipFinder : public ImageEncoder {
 protected:
  static constexpr int kCellPx = 8;

  struct Survey {
    Tensor heat;        ///< [frame, cell row, cell column]
    Tensor centres_px;  ///< [frame, (x, y)]
    Tensor features;    ///< [frame, 9 * width]: of the whole frame, and from about the tip.
  };

  explicit TipFinder(int64_t width);

  Survey survey(const Tensor& images);

 private:
  torch::nn::Sequential fine_, middle_, coarse_;
  torch::nn::Conv2d heat_from_fine_, heat_from_middle_;
};

}  // namespace vitreo
