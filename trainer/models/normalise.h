#pragma once

#include <torch/types.h>

namespace vitreo {

/// The tensors of one batch norm.
struct NormState {
  torch::Tensor scale, shift, mean, variance;
};

/// Batch norm of [frame, channel, row, column], plus the shortcut if it is defined, and then a ReLU if wanted.
/// Training updates the running statistics.
torch::Tensor normalise(const torch::Tensor& x, const NormState& norm, bool training, bool relu,
                        const torch::Tensor& shortcut = {});

/// Whether training uses the statistics of all ranks' frames together. It holds for the whole process.
void set_batch_norm_synchronized(bool is_synchronized);
bool is_batch_norm_synchronized();

constexpr double kNormEpsilon = 1e-5;

}  // namespace vitreo
