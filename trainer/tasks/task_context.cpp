#include "trainer/tasks/task_context.h"

#include "trainer/data/data_loader.h"
#include "trainer/data/worker_guard.h"

namespace vitreo {

void TaskContext::attach_sampler(Task& task, SequenceSampler& sampler, const SamplingDemand& demand,
                                 const SequenceSampler::Preloader& preload) const {
  const auto preload_on_worker = [device = model.device(), preload](const TrainingSequence& sequence) {
    const WorkerGuard guard(device);
    preload(sequence);
  };
  sampler.start_stage(demand, preload_on_worker, get_prefetch_count(recipe.data, model.device()) > 0);
  task.prepare = [&sampler, previous = task.prepare](double progress) {
    if (previous) previous(progress);
    sampler.fill_window(progress);
  };
  task.move_window = [&sampler, previous = task.move_window](double first_progress, double last_progress) {
    if (previous) previous(first_progress, last_progress);
    sampler.move_window(first_progress, last_progress);
  };
}

void TaskContext::cache_reused_frames(const SequenceSampler& sampler, const TrainingSequence& sequence, Sensor sensor) {
  if (sampler.is_resident(sequence)) {
    frames.cache_sequence(sequence, {Sensor::microscope, Sensor::oct});
  } else if (sampler.is_read_whole(sequence)) {
    frames.cache_sequence(sequence, {sensor});
  }
}

}  // namespace vitreo
