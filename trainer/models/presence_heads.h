#pragma once

#include "trainer/models/encoder.h"

namespace vitreo {

/// Classifiers that decide when a model abstains. Untrained, they accept every frame.
class PresenceHeads : public torch::nn::Module {
 public:
  static constexpr int kImagePx = 64;

  explicit PresenceHeads(int64_t feature_count);

  /// [frame] from images of `kImagePx` in [0, 1]. It has its own small backbone, since the image encoder's features
  /// mean nothing on images unlike those that it was trained on.
  Tensor compute_domain_logits(const Tensor& images);

  /// [frame, (any instrument, forceps)] from the microscope's features.
  Tensor compute_instrument_logits(const Tensor& features);

 private:
  torch::nn::Sequential backbone_, domain_, instrument_;
};

}  // namespace vitreo
