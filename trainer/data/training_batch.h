#pragma once

#include <torch/types.h>

#include <functional>
#include <map>
#include <optional>

#include "core/random.h"

namespace vitreo {

/// All the input of one step. Its task gives the tensors their names: pixels, transforms, features and targets.
struct TrainingBatch {
  const torch::Tensor& at(const std::string& name) const { return tensors.at(name); }

  /// Undefined if the batch lacks it.
  torch::Tensor find(const std::string& name) const { return tensors.contains(name) ? at(name) : torch::Tensor(); }

  /// The DataLoader moves those that are on the host to the training device.
  std::map<std::string, torch::Tensor> tensors;

  /// The items of all ranks together, for the log's `samples_per_s`.
  int64_t sample_count = 0;

  /// Selects among a task's computations. Together with the tensors' shapes, it identifies a CUDA graph.
  int variant = 0;

  /// Values that the step reads on the host. A batch that has any is not replayed as a CUDA graph.
  std::vector<int64_t> host_indices;
};

struct BatchRequest {
  Key key;  ///< Of the seed, the stage and the step.
  int64_t step = 0;
  double progress = 0;  ///< The fraction of the stage that is done.
};

/// Samples a batch, takes this rank's shard and fetches it. The result is a pure function of the request. It runs on
/// worker threads during earlier steps, so it uses neither the modules that learn nor LibTorch's random numbers.
/// No value means that the data holds nothing to learn from.
using BatchFunction = std::function<std::optional<TrainingBatch>(const BatchRequest&)>;

}  // namespace vitreo
