#pragma once

#include <torch/nn/module.h>

#include <functional>

#include "trainer/data/training_batch.h"
#include "trainer/recipe.h"

namespace vitreo {

/// Named terms, already weighted, which the loop adds up and logs.
using Losses = std::vector<std::pair<std::string, torch::Tensor>>;

inline torch::Tensor sum_losses(const Losses& losses) {
  torch::Tensor total = losses[0].second;
  for (size_t i = 1; i < losses.size(); ++i) total = total + losses[i].second;
  return total;
}

/// Runs the last backward pass of a step, from some outputs with their gradients.
using LastBackward = std::function<void(const std::vector<torch::Tensor>&, const std::vector<torch::Tensor>&)>;

struct StepOutput {
  Losses losses;  ///< Detached, if the step has added their gradients itself.

  /// If set, carries the gradients of the losses on into the part of the model that ran without keeping activations.
  std::function<void(const LastBackward&)> finish_backward;
};

/// What the present weights get wrong on validation data: lower is better. Nothing if that data cannot tell.
using Validator = std::function<std::optional<double>()>;

/// What one stage learns. The training loop is the same for all.
struct Task {
  /// The modules that learn. Every other is frozen, and in evaluation mode.
  std::vector<std::shared_ptr<torch::nn::Module>> learners;
  BatchFunction make_batch;

  /// Runs the model on a batch that is on the device.
  std::function<StepOutput(const TrainingBatch&)> compute_losses;

  // The rest are optional.
  Validator validate;

  /// Runs before the first step, with the fraction of the stage that is done, unless the stage is over.
  std::function<void(double progress)> prepare;

  /// See DataLoader::Options.
  std::function<void(double, double)> move_window;

  /// Whether steps are replayed as CUDA graphs on a single GPU. `compute_losses` must then depend on nothing but the
  /// batch and the modules, and must neither synchronize with the host nor copy from it.
  bool uses_cuda_graphs = false;

  /// Whether cuDNN times its algorithms for each new shape, on every thread.
  bool uses_cudnn_benchmark = false;

  torch::Device get_device() const { return learners.at(0)->parameters().at(0).device(); }
};

}  // namespace vitreo
