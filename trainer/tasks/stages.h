#pragma once

#include "trainer/tasks/task_context.h"

// Making a task starts its stage in the sampler. The context and the sampler must outlive the task.
namespace vitreo {

/// Stage A: microscope frames to text, at the levels of narration clips, keysteps and whole videos.
Task make_video_text_task(TaskContext& context, SequenceSampler& sampler);

/// Stage B: B-scans to the frozen microscope embedding.
Task make_oct_alignment_task(TaskContext& context, SequenceSampler& sampler);

/// Stage C: phases, jaw closure and distance over time, from the frozen encoders' features.
Task make_temporal_task(TaskContext& context, SequenceSampler& sampler, Sight sight);

/// Whether a frame is like the training videos, against generated images; and, if there are `negatives`, whether it
/// shows an instrument and forceps, from the frozen microscope features.
Task make_presence_task(TaskContext& context, SequenceSampler& sampler, SequenceSampler& negatives);

/// One minus the mean F1 of the phases, plus the errors of the second head, over the window's whole sequences.
Validator make_temporal_validator(TaskContext& context, SequenceSampler& sampler, Sight sight);

/// Scales a detailed model's intervals until they hold 90% of the distances in the window. False if that has too few.
bool calibrate_intervals(TaskContext& context, SequenceSampler& sampler);

}  // namespace vitreo
