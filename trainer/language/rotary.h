#pragma once

#include <torch/types.h>

namespace vitreo {

/// Rotary position embedding (Su et al., 2021), which pairs each channel of a head's first half with one of its second.
class Rotary {
 public:
  /// `angles` is [token, half a head].
  explicit Rotary(const torch::Tensor& angles)
      : cosines_(torch::cat({angles, angles}, 1).cos().unsqueeze(1)),
        sines_(torch::cat({-angles, angles}, 1).sin().unsqueeze(1)) {}

  /// The angles of position 1 in `width` channels.
  static torch::Tensor frequencies(int64_t width, double base) {
    return 1.0 / torch::pow(base, torch::arange(0, width, 2, torch::kFloat32) / width);
  }

  /// `x` is [..., token, head, channel].
  torch::Tensor operator()(const torch::Tensor& x) const {
    return torch::addcmul(x * cosines_, x.roll(x.size(-1) / 2, -1), sines_);
  }

 private:
  torch::Tensor cosines_, sines_;
};

}  // namespace vitreo
