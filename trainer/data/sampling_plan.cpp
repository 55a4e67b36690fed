#include "trainer/data/sampling_plan.h"

namespace vitreo {
namespace {

/// At this mean, 98% of the sequences that are rolled out are drawn at least once.
constexpr double kMinDrawsPerSequence = 4;

/// Apportions the window by weight (D'Hondt's method). Each part gets at least 1 and at most its sequence count.
std::vector<size_t> apportion_window(const std::vector<TrainingPart>& parts, size_t window_size) {
  std::vector<size_t> sizes(parts.size(), 1);
  const auto get_quotient = [&](size_t part) { return parts[part].weight / static_cast<double>(sizes[part]); };
  for (size_t total = parts.size(); total < window_size; ++total) {
    std::optional<size_t> next;
    for (size_t part = 0; part < parts.size(); ++part) {
      if (sizes[part] < parts[part].indices.size() && (!next || get_quotient(part) > get_quotient(*next))) next = part;
    }
    if (!next) break;
    ++sizes[*next];
  }
  return sizes;
}

SamplingDemand make_demand(const StageSettings& stage, double sequences_per_step, double frames_per_step) {
  return {stage.steps * sequences_per_step, stage.steps * frames_per_step, stage.max_simulated_sequences};
}

}  // namespace

SamplingDemand get_sampling_demand(const StageASettings& stage) {
  return make_demand(stage, std::max(stage.batch / stage.clip_frames, 2), stage.batch);
}

SamplingDemand get_sampling_demand(const StageBSettings& stage) {
  return make_demand(stage, stage.batch / (1.0 + stage.hard_negatives), stage.batch);
}

SamplingDemand get_sampling_demand(const StageCSettings& stage) {
  return make_demand(stage, stage.batch, static_cast<double>(stage.batch) * stage.frames);
}

std::vector<WindowSchedule> plan_windows(const std::vector<TrainingPart>& parts, size_t window_size,
                                         const SamplingDemand& demand) {
  double total_weight = 0;
  for (const TrainingPart& part : parts) total_weight += part.weight;
  std::vector<WindowSchedule> schedules;
  for (const size_t size : apportion_window(parts, window_size)) {
    const TrainingPart& part = parts[schedules.size()];
    const double probability = part.weight / total_weight;
    auto count = static_cast<double>(part.indices.size());
    if (part.indices.size() > size && part.source->is_simulated()) {
      const double usable_count = probability * demand.sequence_draw_count / kMinDrawsPerSequence;
      count = std::min(count, static_cast<double>(size) + std::floor(usable_count));
      if (demand.max_simulated_sequences > 0) count = std::min<double>(count, demand.max_simulated_sequences);
    }
    const auto sequence_count = static_cast<size_t>(count);
    schedules.push_back(
        {std::min(size, sequence_count), sequence_count, probability * demand.frame_draw_count / count});
  }
  return schedules;
}

std::vector<TrainingPart> sort_into_sampling_order(std::vector<TrainingPart> parts, uint64_t seed) {
  const Key key = Key(seed).child("order");
  for (TrainingPart& part : parts) {
    std::vector<std::pair<uint64_t, size_t>> keyed_indices;
    keyed_indices.reserve(part.indices.size());
    for (const size_t index : part.indices) keyed_indices.emplace_back(key.child("video", index).bits(), index);
    std::ranges::sort(keyed_indices);
    std::ranges::copy(std::views::values(keyed_indices), part.indices.begin());
  }
  return parts;
}

std::vector<TrainingPart> select_first_window(const TrainingJob& job, const std::vector<TrainingPart>& parts) {
  std::vector<TrainingPart> selected = sort_into_sampling_order(parts, job.seed);
  const std::vector<size_t> sizes = apportion_window(parts, job.recipe.data.window);
  for (size_t part = 0; part < parts.size(); ++part) selected[part].indices.resize(sizes[part]);
  return selected;
}

std::vector<TrainingPart> select_sampled_sequences(const TrainingJob& job) {
  const Recipe& recipe = job.recipe;
  std::vector<size_t> counts(job.training.size());
  for (const SamplingDemand& demand : {get_sampling_demand(recipe.stage_a), get_sampling_demand(recipe.stage_b),
                                       get_sampling_demand(recipe.stage_c)}) {
    const std::vector<WindowSchedule> schedules = plan_windows(job.training, recipe.data.window, demand);
    for (size_t part = 0; part < counts.size(); ++part)
      counts[part] = std::max(counts[part], schedules[part].sequence_count);
  }
  std::vector<TrainingPart> selected = sort_into_sampling_order(job.training, job.seed);
  for (size_t part = 0; part < counts.size(); ++part) selected[part].indices.resize(counts[part]);
  return selected;
}

}  // namespace vitreo
