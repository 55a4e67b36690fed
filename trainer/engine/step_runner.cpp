#include "trainer/engine/step_runner.h"

#include <ATen/DeviceAccelerator.h>
#include <torch/torch.h>

#include "core/ranks.h"

namespace vitreo {
namespace {

constexpr double kMaxGradientNorm = 5;
constexpr size_t kMaxQueuedSteps = 2;
constexpr size_t kMaxGraphCount = 64;

std::vector<int64_t> get_shape_signature(const TrainingBatch& batch) {
  std::vector<int64_t> signature = {batch.variant};
  for (const auto& [name, tensor] : batch.tensors) {
    signature.push_back(-tensor.dim());
    signature.append_range(tensor.sizes());
  }
  return signature;
}

}  // namespace

StepRunner::StepRunner(const Task& task, const std::vector<Tensor>& parameters, Optimiser& optimiser)
    : task_(&task), optimiser_(&optimiser), device_(task.get_device()), reducer_(parameters) {
  // Ranks exchange tensors through the host, which a graph cannot do.
  if (task.uses_cuda_graphs && device_.is_cuda() && ranks::get_world_size() == 1 && CudaGraph::is_supported())
    graph_pool_ = CudaGraph::create_memory_pool();
  at::globalContext().setBenchmarkCuDNN(task.uses_cudnn_benchmark);
}

StepRunner::~StepRunner() { at::globalContext().setBenchmarkCuDNN(false); }

LossValues StepRunner::run_eagerly(const TrainingBatch& batch) {
  const StepOutput output = task_->compute_losses(batch);
  reducer_.compute_gradients(output);
  optimiser_->step(kMaxGradientNorm);
  LossValues losses;
  std::vector<Tensor> values;
  for (const auto& [name, value] : output.losses) {
    losses.names.push_back(name);
    values.push_back(value.detach());
  }
  losses.values = torch::stack(values);
  return losses;
}

LossValues StepRunner::run_as_graph(const TrainingBatch& batch) {
  const std::vector<int64_t> signature = get_shape_signature(batch);
  const auto found = captured_steps_.find(signature);
  if (found == captured_steps_.end()) {
    // The first step of a shape loads kernels and plans convolutions, which cannot be captured.
    if (captured_steps_.size() < kMaxGraphCount) captured_steps_[signature];
    return run_eagerly(batch);
  }
  CapturedStep& step = found->second;
  if (step.graph) {
    for (const auto& [name, input] : step.inputs.tensors) input.copy_(batch.at(name));
  } else {
    step.inputs = batch;
    for (auto& [name, input] : step.inputs.tensors) input = input.clone();
    step.graph.emplace(device_, *graph_pool_, [&] { step.outputs = run_eagerly(step.inputs); });
  }
  step.graph->replay();
  return {step.outputs.names, step.outputs.values.clone()};
}

LossValues StepRunner::run_step(const TrainingBatch& batch, double learning_rate) {
  optimiser_->set_learning_rate(learning_rate);
  LossValues losses = graph_pool_ && batch.host_indices.empty() ? run_as_graph(batch) : run_eagerly(batch);
  if (device_.is_cuda())
    queued_steps_.emplace_back(device_.type()).record(at::accelerator::getCurrentStream(device_.index()));
  return losses;
}

void StepRunner::limit_queued_steps() {
  for (; queued_steps_.size() > kMaxQueuedSteps; queued_steps_.pop_front()) queued_steps_.front().synchronize();
}

}  // namespace vitreo
