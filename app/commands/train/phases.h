#pragma once

#include "app/sources/sources.h"

namespace vitreo {

bool share_a_phase(const std::vector<std::string>& some, const std::vector<std::string>& others);

/// The phases that a model learns from these sources: those of the real ones, in order, and those of the simulated ones
/// unless the real ones have wholly other names. `notes` gains a line in that case.
std::vector<std::string> phases_to_learn(const std::vector<DatasetSubset>& sources, std::vector<std::string>& notes);

/// A zero-shot prompt for each phase: the recipe's default sentence for one of ours, and else the phase's own name.
std::vector<std::string> default_prompts(const std::vector<std::string>& phases);

}  // namespace vitreo
