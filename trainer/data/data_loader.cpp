#include "trainer/data/data_loader.h"

#include "trainer/data/worker_guard.h"
#include "trainer/models/device.h"

namespace vitreo {

int get_prefetch_count(const DataSettings& settings, torch::Device device) {
  constexpr int kCudaPrefetchCount = 8;
  if (settings.prefetch_batches >= 0) return settings.prefetch_batches;
  // On a CPU, the step already keeps every core busy.
  return uses_gpu_code_path(device) ? kCudaPrefetchCount : 0;
}

std::optional<TrainingBatch> load_batch(const BatchFunction& make_batch, const BatchRequest& request,
                                        torch::Device device) {
  const WorkerGuard guard(device);
  std::optional<TrainingBatch> batch = make_batch(request);
  if (batch) {
    for (auto& [name, tensor] : batch->tensors) tensor = copy_to_device_async(device, tensor);
  }
  return batch;
}

DataLoader::DataLoader(BatchFunction make_batch, Options options)
    : make_batch_(std::move(make_batch)), options_(std::move(options)), next_step_(options_.first_step) {}

std::optional<TrainingBatch> DataLoader::get_next_batch() {
  const int64_t last_step = std::min(next_step_ + options_.prefetch_count, options_.step_count - 1);
  if (options_.move_window) options_.move_window(get_progress(next_step_), get_progress(last_step));
  for (int64_t step = next_step_ + std::ssize(pending_); step <= last_step; ++step) {
    const BatchRequest request{options_.stage_key.child("step", step), step, get_progress(step)};
    pending_.emplace_back([this, request] { return load_batch(make_batch_, request, options_.device); });
    if (step > next_step_) pending_.back().schedule(TaskPriority::normal);
  }
  auto future = std::move(pending_.front());
  pending_.pop_front();
  ++next_step_;
  return future.get();
}

}  // namespace vitreo
