#pragma once

#include "trainer/vidlm/tasks.h"

namespace vitreo {

/// Teaches a projector's summaries without running the language model, at a thousandth of the cost for each question.
/// The question's words choose a summary by its label, and that summary must lie nearest to the answer's words. The
/// language model then has only to read it out.
Task make_alignment_task(const SurgVidLM& model, const std::shared_ptr<Projector>& projector,
                         const std::shared_ptr<WordReader>& reader, const EpochSampler& sampler);

}  // namespace vitreo
