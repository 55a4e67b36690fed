#pragma once

#include "trainer/engine/task.h"
#include "trainer/vidlm/epoch_sampler.h"

namespace vitreo {

/// One phase of the language model: its adapter and projector learn the answers.
Task make_answering_task(const SurgVidLM& model, Focus focus, const EpochSampler& sampler);

/// The finder learns which clip each question is about. Every rank computes the whole batch.
Task make_finder_task(const SurgVidLM& model, const EpochSampler& sampler);

}  // namespace vitreo
