#pragma once

#include <c10/core/Event.h>

#include <deque>

#include "trainer/distributed/gradient_reducer.h"
#include "trainer/engine/cuda_graph.h"
#include "trainer/engine/optimiser.h"

namespace vitreo {

/// A step's losses, still on the device.
struct LossValues {
  std::vector<std::string> names;
  Tensor values;  ///< One for each name.
};

/// Queues a task's forward pass, backward pass and optimiser step, without waiting for them. Where the task allows it,
/// the second batch of each shape is captured as a CUDA graph, which later ones replay.
class StepRunner {
 public:
  StepRunner(const Task& task, const std::vector<Tensor>& parameters, Optimiser& optimiser);
  ~StepRunner();
  StepRunner(const StepRunner&) = delete;
  StepRunner& operator=(const StepRunner&) = delete;

  LossValues run_step(const TrainingBatch& batch, double learning_rate);

  /// Blocks while more than a few steps are queued, so the device never runs dry. Time that the caller then spends
  /// waiting for data is time for which the device lacks steps.
  void limit_queued_steps();

 private:
  struct CapturedStep {
    TrainingBatch inputs;
    LossValues outputs;
    std::optional<CudaGraph> graph;
  };

  LossValues run_eagerly(const TrainingBatch& batch);
  LossValues run_as_graph(const TrainingBatch& batch);

  const Task* task_;
  Optimiser* optimiser_;
  torch::Device device_;
  GradientReducer reducer_;
  std::optional<c10::MempoolId_t> graph_pool_;  ///< No value if steps are not captured.
  std::map<std::vector<int64_t>, CapturedStep> captured_steps_;
  std::deque<c10::Event> queued_steps_;
};

}  // namespace vitreo
