#pragma once

#include <memory>

#include "trainer/recipe.h"

namespace vitreo {

/// For calls into the trainer from a process that uses PyTorch itself. While the guard lives, this thread's autocast is
/// off and the default dtype is float32. It then restores those, the thread count, the CPU's random state, the current
/// CUDA device and cuDNN's flags. Guards on several threads may overlap.
class TorchStateGuard {
 public:
  /// For loading a model, which draws initial weights and applies its recipe's settings.
  TorchStateGuard();

  /// For inference with a model that was loaded under another guard. It applies the recipe's device and precision
  /// again, and uses the caller's thread count.
  explicit TorchStateGuard(const Recipe& recipe);

  ~TorchStateGuard();
  TorchStateGuard(const TorchStateGuard&) = delete;
  TorchStateGuard& operator=(const TorchStateGuard&) = delete;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// If the recipe's device is a GPU, makes it the current one and sets cuDNN's process-wide flags.
void configure_cuda(const Recipe& recipe);

/// Unlike `torch::manual_seed`, it leaves the CUDA generators alone.
void seed_cpu_generator(uint64_t seed);

}  // namespace vitreo
