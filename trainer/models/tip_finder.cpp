#include "trainer/models/tip_finder.h"

#include <torch/torch.h>

#include "trainer/models/layers.h"

namespace vitreo {

TipFinder::TipFinder(int64_t width) : heat_from_fine_(nullptr), heat_from_middle_(nullptr) {
  const int64_t w = width;
  fine_ = register_module("fine", convolutions({{3, w, {4, 4}, {4, 4}, {0, 0}}, {w, 2 * w, {2, 2}}, {2 * w, 2 * w}}));
  middle_ = register_module("middle", convolutions({{2 * w, 3 * w, {2, 2}}, {3 * w, 3 * w}}));
  coarse_ = register_module("coarse", convolutions({{3 * w, 6 * w, {2, 2}}}));
  heat_from_fine_ = register_module("heat_from_fine", torch::nn::Conv2d(2 * w, 1, 1));
  heat_from_middle_ = register_module("heat_from_middle", torch::nn::Conv2d(3 * w, 1, 1));
}

TipFinder::Survey TipFinder::survey(const Tensor& images) {
  const Tensor fine = fine_->forward(images);
  const Tensor middle = middle_->forward(fine);
  const Tensor coarse = coarse_->forward(middle);
  const auto cells = fine.sizes().slice(2);
  const Tensor heat =
      (heat_from_fine_(fine) + torch::upsample_bilinear2d(heat_from_middle_(middle), cells, false)).squeeze(1);

  // Sharpening keeps a second, weaker peak from dragging the mean away.
  const Tensor weights = (1.5 * heat.detach()).flatten(1).softmax(1).view_as(heat);
  const Tensor centres_px =
      (torch::stack({expected_cell(weights.sum(1)), expected_cell(weights.sum(2))}, 1) + 0.5) * kCellPx - 0.5;
  const Tensor about_tip =
      (middle * torch::adaptive_avg_pool2d(weights.unsqueeze(1), middle.sizes().slice(2))).sum({2, 3}) * 4;
  return {heat, centres_px, torch::cat({coarse.mean({2, 3}) * 3, about_tip * 2}, 1)};
}

}  // namespace vitreo
