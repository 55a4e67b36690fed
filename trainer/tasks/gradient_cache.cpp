#include "trainer/tasks/gradient_cache.h"

#include <ATen/DeviceAccelerator.h>
#include <torch/torch.h>

#include "core/gpu/cuda_driver.h"
#include "core/ranks.h"

namespace vitreo {
namespace {

constexpr std::array kOutputs = {&EncoderOutput::embedding, &EncoderOutput::estimates, &EncoderOutput::location_logits,
                                 &EncoderOutput::extras, &EncoderOutput::marks};

constexpr double kCpuActivationBytes = 6.5e9;

/// The rest is for gradients in flight, cuDNN's workspaces and fragmentation.
constexpr double kUsableMemoryFraction = 0.88;

/// Micro-batches are interleaved, so that batch norm sees many videos in each.
Tensor select_micro_batch(const Tensor& batch, int64_t index, int64_t count) {
  return batch.defined() ? batch.slice(0, index, batch.size(0), count) : batch;
}

int64_t divide_rounding_up(int64_t dividend, int64_t divisor) { return (dividend + divisor - 1) / divisor; }

}  // namespace

MicroBatchPlan plan_micro_batches(int64_t frame_count, int64_t max_size, int64_t capacity,
                                  bool minimizes_recomputation) {
  constexpr int64_t kRetainedMicroBatches = 6;
  constexpr int64_t kMinMicroBatchSize = 32;
  if (frame_count <= capacity || max_size <= capacity || !minimizes_recomputation)
    return {divide_rounding_up(frame_count, std::min(max_size, capacity)), 1};
  const int64_t size = std::max(capacity / kRetainedMicroBatches, std::min(capacity, kMinMicroBatchSize));
  const int64_t count = divide_rounding_up(frame_count, size);
  return {count, capacity / divide_rounding_up(frame_count, count)};
}

int64_t estimate_frame_capacity(const ImageEncoder& encoder, int side_px, torch::Device device, double reserved_bytes) {
  const int64_t frame_bytes = encoder.estimate_activation_bytes(side_px, device);
  if (frame_bytes == 0) return std::numeric_limits<int32_t>::max();
  double budget_bytes = kCpuActivationBytes;
  if (device.is_cuda()) {
    at::accelerator::emptyCache();
    budget_bytes = kUsableMemoryFraction * (static_cast<double>(cuda::get_memory_info().free_bytes) - reserved_bytes);
  }
  auto capacity = static_cast<int64_t>(budget_bytes / static_cast<double>(frame_bytes));
  // Synchronized batch norm needs the same number of micro-batches on all ranks.
  for (const std::string& other : ranks::gather(std::to_string(capacity)))
    capacity = std::min<int64_t>(capacity, std::stoll(other));
  return std::max<int64_t>(capacity, 2);
}

GradientCachedOutput encode_with_gradient_cache(ImageEncoder& encoder, const Tensor& images, const Tensor& gaze,
                                                MicroBatchPlan plan) {
  const int64_t count = plan.count;
  if (count == 1) return {encoder.forward(images, gaze), {}};
  const auto encode = [=, &encoder](int64_t index) {
    return encoder.forward(select_micro_batch(images, index, count).contiguous(torch::MemoryFormat::ChannelsLast),
                           select_micro_batch(gaze, index, count));
  };

  EncoderOutput whole;
  std::map<int64_t, EncoderOutput> retained;
  for (int64_t index = 0; index < count; ++index) {
    const bool is_retained = index >= count - plan.retained_count;
    const torch::AutoGradMode mode(is_retained && torch::GradMode::is_enabled());
    const EncoderOutput encoded = encode(index);
    if (is_retained) retained[index] = encoded;
    whole.cell_px = encoded.cell_px;
    const torch::NoGradGuard no_gradients;
    for (const auto output : kOutputs) {
      if (!(encoded.*output).defined()) continue;
      std::vector<int64_t> shape = (encoded.*output).sizes().vec();
      shape[0] = images.size(0);
      if (index == 0) whole.*output = torch::empty(shape, (encoded.*output).options()).requires_grad_();
      select_micro_batch(whole.*output, index, count).copy_(encoded.*output);
    }
  }
  // The retained micro-batches come first, so that their memory is free for the others.
  const auto finish_backward = [=](const LastBackward& run_last_backward) {
    for (int64_t index = count - 1; index >= 0; --index) {
      const EncoderOutput encoded = retained.contains(index) ? retained.at(index) : encode(index);
      std::vector<Tensor> outputs;
      std::vector<Tensor> gradients;
      for (const auto output : kOutputs) {
        if (!(whole.*output).defined() || !(whole.*output).grad().defined()) continue;
        outputs.push_back(encoded.*output);
        gradients.push_back(select_micro_batch((whole.*output).grad(), index, count));
      }
      index > 0 ? torch::autograd::backward(outputs, gradients) : run_last_backward(outputs, gradients);
    }
  };
  return {whole, finish_backward};
}

EncoderOutput all_gather_outputs(EncoderOutput local, const BatchShard& shard) {
  for (const auto output : kOutputs) {
    if ((local.*output).defined() && shard.size() < shard.global_size)
      local.*output = shard.all_gather((local.*output).unflatten(0, {-1, shard.size()}), 1).flatten(0, 1);
  }
  return local;
}

}  // namespace vitreo
