#pragma once

#include "core/random.h"
#include "data/questions/instructions.h"
#include "data/source/sample_source.h"

namespace vitreo {

VITREO_ENUM(Wordings, training, held_out)

/// Questions with exact answers for each of some simulated sequences, about what the microscope shows.
///
/// They are thinned out so that neither words nor times give an answer away: among those of one kind that name
/// the same things, about clips at a like place in their videos, no answer is commoner than the middle one, and there
/// are at least two.
std::vector<std::vector<Instruction>> simulated_questions(SampleSource& source, std::span<const size_t> indices,
                                                          Wordings wordings, Key key);

}  // namespace vitreo
