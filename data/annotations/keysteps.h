#pragma once

#include "data/sequence.h"

namespace vitreo {

/// "membrane peeling", or "phase 3".
std::string phase_in_words(const std::string& phase);

/// One keystep for each stretch of a phase, worded from its name and the start of what is said in it. Without phases,
/// one for each passage of the narration.
std::vector<Keystep> draft_keysteps(const std::vector<std::string>& frame_phases, double fps,
                                    const std::vector<Cue>& narration);

}  // namespace vitreo
