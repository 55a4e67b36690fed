#pragma once

#include <torch/types.h>

namespace vitreo {

/// A convolution over [sequence, time, channel], in which tap i reads the frame `shifts[i]` later, or zeros.
struct TimeKernel {
  torch::Tensor weight;  ///< [out, in, tap]
  torch::Tensor bias;
  std::vector<int64_t> shifts;
};

/// What is done to a convolution's output, in this order.
struct Afterwards {
  bool relu = false;
  double dropout = 0;
  torch::Tensor residual;  ///< Added, if defined. Where `present` is 0, it must have been zeroed in the same way.
  torch::Tensor present;   ///< [sequence, time, 1]. If defined, frames where it is 0 become 0.
};

torch::Tensor convolve_in_time(const torch::Tensor& x, const TimeKernel& kernel, const Afterwards& afterwards = {});

/// Does just that, with LibTorch's own operations.
torch::Tensor finish(torch::Tensor sums, const Afterwards& afterwards);

}  // namespace vitreo
