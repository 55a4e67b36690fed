#include "trainer/data/sequence_sampler.h"

#include "core/log.h"
#include "core/parallel/threads.h"
#include "core/ranks.h"

namespace vitreo {
namespace {

constexpr size_t kRolloutsAheadPerThread = 2;

}  // namespace

SequenceSampler::SequenceSampler(const TrainingJob& job, std::vector<TrainingPart> parts)
    : job_(&job), parts_(sort_into_sampling_order(std::move(parts), job.seed)) {
  for (const TrainingPart& part : parts_) {
    weights_.push_back(part.weight);
    is_simulated_.push_back(part.source->is_simulated());
  }
  start_stage({}, [](const TrainingSequence&) {}, false);
}

bool SequenceSampler::renders_on_gpu() const {
  return std::ranges::any_of(parts_, [](const TrainingPart& part) { return part.source->renders_on_gpu(); });
}

void SequenceSampler::start_stage(const SamplingDemand& demand, Preloader preload, bool preloads_ahead) {
  prefetches_.clear();
  prefetch_ends_.assign(parts_.size(), 0);
  schedules_ = plan_windows(parts_, job_->recipe.data.window, demand);
  preload_ = std::move(preload);
  preloads_ahead_ = preloads_ahead;
}

void SequenceSampler::fill_window(double progress) {
  for (size_t part = 0; part < parts_.size(); ++part) {
    const size_t first = schedules_[part].get_start(progress);
    prefetch_ends_[part] = first + schedules_[part].size;
    release_outside(part, first, prefetch_ends_[part]);
  }
  const std::vector<Ref> window = list_window(progress);
  Progress indicator("Loading", window.size(), "operations");
  const auto load = [&](size_t i) {
    auto sequence = get_sequence(window[i]);
    preload_(*sequence);
    return sequence;
  };
  prefetch_ordered(0, window.size(), get_thread_budget(), load, [&](size_t, const auto&) { indicator.advance(); });
}

void SequenceSampler::move_window(double first_progress, double last_progress) {
  for (size_t part = 0; part < parts_.size(); ++part) {
    const WindowSchedule& schedule = schedules_[part];
    const size_t first = schedule.get_start(first_progress);
    const size_t end =
        std::min(schedule.get_start(last_progress) + schedule.size + kRolloutsAheadPerThread * get_thread_budget(),
                 schedule.sequence_count);
    release_outside(part, first, end);
    for (size_t position = std::max(prefetch_ends_[part], first); position < end; ++position) {
      // An exception is dropped with the future. The step that draws the sequence loads it again, and throws.
      const auto load = [this, ref = Ref{part, position}] {
        const auto sequence = get_sequence(ref);
        if (preloads_ahead_) preload_(*sequence);
      };
      prefetches_.emplace(Ref{part, position}, submit_task(load, TaskPriority::background));
    }
    prefetch_ends_[part] = end;
  }
}

void SequenceSampler::release_outside(size_t part, size_t first, size_t end) {
  const auto erase_outside = [&](auto& by_ref) {
    by_ref.erase(by_ref.lower_bound({part, 0}), by_ref.lower_bound({part, first}));
    by_ref.erase(by_ref.lower_bound({part, end}), by_ref.lower_bound({part + 1, 0}));
  };
  erase_outside(prefetches_);
  const std::scoped_lock lock(entries_mutex_);
  erase_outside(entries_);
}

SequenceSampler::Ref SequenceSampler::draw(double progress, Random& random) const {
  const size_t part = parts_.size() > 1 ? random.weighted(weights_) : 0;
  return {part, schedules_[part].get_start(progress) + random.index(schedules_[part].size)};
}

std::vector<SequenceSampler::Ref> SequenceSampler::list_window(double progress) const {
  std::vector<Ref> window;
  for (size_t part = 0; part < parts_.size(); ++part) {
    for (size_t i = 0; i < schedules_[part].size; ++i)
      window.push_back({part, schedules_[part].get_start(progress) + i});
  }
  return window;
}

std::shared_ptr<const TrainingSequence> SequenceSampler::get_sequence(Ref ref) {
  std::unique_lock entries_lock(entries_mutex_);
  std::shared_ptr<Entry>& slot = entries_[ref];
  if (!slot) slot = std::make_shared<Entry>();
  const std::shared_ptr<Entry> entry = slot;
  entries_lock.unlock();

  const std::scoped_lock lock(entry->mutex);
  if (!entry->sequence) {
    const TrainingPart& part = parts_.at(ref.part);
    auto sequence = std::make_shared<TrainingSequence>(*part.source, part.indices.at(ref.position), job_->recipe.input,
                                                       job_->phases);
    sequence->part = ref.part;
    sequence->is_simulated = is_simulated_[ref.part];
    entry->sequence = std::move(sequence);
  }
  return entry->sequence;
}

bool SequenceSampler::is_resident(const TrainingSequence& sequence) const {
  return schedules_[sequence.part].size == parts_[sequence.part].indices.size();
}

bool SequenceSampler::is_read_whole(const TrainingSequence& sequence) const {
  return is_resident(sequence) || schedules_[sequence.part].frame_draws_per_sequence / ranks::get_world_size() >=
                                      static_cast<double>(sequence.get_frame_count());
}

}  // namespace vitreo
