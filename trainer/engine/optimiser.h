#pragma once

#include "trainer/recipe.h"
#include "trainer/weights/tensors.h"

namespace vitreo {

/// AdamW as one fused kernel or, for matrices, Muon (Jordan et al., 2024). Its state is in named tensors, so that a
/// checkpoint can hold it.
class Optimiser {
 public:
  /// Only matrices and kernels decay.
  Optimiser(const std::vector<torch::Tensor>& parameters, double weight_decay,
            OptimiserKind kind = OptimiserKind::adamw);

  /// It is kept on the device, so that a step captured in a CUDA graph follows the schedule.
  void set_learning_rate(double learning_rate) { learning_rate_.fill_(learning_rate); }

  /// Applies the gradients, scaled down to a norm of at most `max_norm`, and clears them.
  void step(double max_norm);

  /// Shares memory with the optimiser, so loading into it restores the optimiser.
  Tensors state() const;

 private:
  struct Slot {
    torch::Tensor parameter, mean, square_mean, steps;
  };

  void orthogonal_step(Slot& slot, const Tensor& excess) const;

  std::vector<Slot> slots_;
  Tensor learning_rate_;
  double weight_decay_;
  OptimiserKind kind_;
};

}  // namespace vitreo
