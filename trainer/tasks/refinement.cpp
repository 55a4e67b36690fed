#include "trainer/tasks/refinement.h"

#include <torch/torch.h>

namespace vitreo {
namespace {

/// The segment before it starts at `first`, and the one after it ends before `end`.
struct Boundary {
  int64_t first, at, end;

  int64_t earliest(int64_t most_frames) const { return std::max(at - most_frames, (first + at + 1) / 2); }
  int64_t latest(int64_t most_frames) const { return std::min(at + most_frames, (at + end) / 2); }
};

std::vector<Boundary> boundaries_of(const Tensor& phases) {
  const auto labels = phases.accessor<float, 1>();
  std::vector<int64_t> starts = {0};
  for (int64_t frame = 1; frame <= labels.size(0); ++frame) {
    if (frame == labels.size(0) || labels[frame] != labels[frame - 1]) starts.push_back(frame);
  }
  std::vector<Boundary> boundaries;
  for (size_t i = 1; i + 1 < starts.size(); ++i) {
    if (!std::isnan(labels[starts[i] - 1] + labels[starts[i]]))
      boundaries.push_back({starts[i - 1], starts[i], starts[i + 1]});
  }
  return boundaries;
}

template <class Choose>
Tensor move_boundaries(const Tensor& phases, const Choose& choose) {
  Tensor moved = phases.clone();
  for (const Boundary& boundary : boundaries_of(phases)) {
    const int64_t to = choose(boundary);
    moved.slice(0, boundary.at, to).fill_(phases[boundary.at - 1]);
    moved.slice(0, to, boundary.at).fill_(phases[boundary.at]);
  }
  return moved;
}

Tensor noisy_phases(const TrainingSequence& video, const Recipe& recipe) {
  return jitter_boundaries(video.targets.select(1, kPhase), std::llround(recipe.data.label_jitter_s * video.fps),
                           Key().child(video.info->eye_id));
}

}  // namespace

Tensor jitter_boundaries(const Tensor& phases, int64_t most_frames, Key key) {
  Random random(key);
  return move_boundaries(phases, [&](const Boundary& boundary) {
    const int64_t earliest = boundary.earliest(most_frames);
    return earliest + static_cast<int64_t>(random.index(boundary.latest(most_frames) - earliest + 1));
  });
}

Tensor refine_boundaries(const Tensor& phases, const Tensor& embeddings, int64_t most_frames) {
  const Tensor unit = torch::nn::functional::normalize(embeddings).cpu();
  return move_boundaries(phases, [&](const Boundary& boundary) {
    const int64_t earliest = boundary.earliest(most_frames);
    const int64_t latest = boundary.latest(most_frames);
    // Each segment is known by its frames that no move can take from it.
    const Tensor before = unit.slice(0, boundary.first, earliest).mean(0);
    const Tensor after = unit.slice(0, latest, boundary.end).mean(0);
    const Tensor leaning = (unit.slice(0, earliest, latest) - (before + after) / 2).matmul(before - after);
    return earliest + torch::constant_pad_nd(leaning, {1, 0}).cumsum(0).argmax().item<int64_t>();
  });
}

Tensor get_phase_targets(TaskContext& context, const TrainingSequence& sequence) {
  const Recipe& recipe = context.recipe;
  const std::scoped_lock lock(sequence.phase_targets_mutex);
  if (sequence.phase_targets.defined()) return sequence.phase_targets;
  Tensor phases = noisy_phases(sequence, recipe);
  if (recipe.stage_c.refine_s > 0 && (!sequence.is_simulated || recipe.data.label_jitter_s > 0)) {
    const Tensor features = context.features.get_features(sequence, Sensor::microscope);
    phases = refine_boundaries(phases, context.model.embedding_of(features),
                               std::llround(recipe.stage_c.refine_s * sequence.fps));
  }
  return sequence.phase_targets = phases;
}

Json measure_refinement(TaskContext& context, SequenceSampler& sampler) {
  const Recipe& recipe = context.recipe;
  size_t boundaries = 0;
  double before_s = 0;
  double after_s = 0;
  for (const SequenceSampler::Ref ref : sampler.list_window(1)) {
    if (sampler.is_simulated(ref) && recipe.data.label_jitter_s == 0) continue;
    const auto video = sampler.get_sequence(ref);
    const Tensor stored = video->targets.select(1, kPhase);
    const auto apart_s = [&](const Tensor& phases) {
      return ((phases - stored).abs() > 0).sum().item<double>() / video->fps;
    };
    boundaries += boundaries_of(stored).size();
    before_s += apart_s(noisy_phases(*video, recipe));
    after_s += apart_s(get_phase_targets(context, *video));
  }
  const auto count = static_cast<double>(std::max<size_t>(boundaries, 1));
  return {{"boundaries", boundaries}, {"offset_before_s", before_s / count}, {"offset_after_s", after_s / count}};
}

}  // namespace vitreo
