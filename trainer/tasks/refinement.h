#pragma once

#include "trainer/tasks/task_context.h"

// Label refinement. Phases are [frame] numbers on the host, with NaN where unlabelled; a boundary lies between two
// labelled segments, and never moves past the middle of either.
namespace vitreo {

/// Moves each boundary by up to `most_frames`, at random.
Tensor jitter_boundaries(const Tensor& phases, int64_t most_frames, Key key);

/// Moves each boundary by up to `most_frames`, to where the frames stop resembling the segment before it and start
/// resembling the one after.
Tensor refine_boundaries(const Tensor& phases, const Tensor& embeddings, int64_t most_frames);

/// The phases of a training video as Stage C learns them: jittered and refined, as far as the recipe asks. A
/// simulator's labels are exact, so they are refined only once jittered.
Tensor get_phase_targets(TaskContext& context, const TrainingSequence& sequence);

/// How far the boundaries lie from the stored ones on average, before and after refinement, over the last window.
Json measure_refinement(TaskContext& context, SequenceSampler& sampler);

}  // namespace vitreo
