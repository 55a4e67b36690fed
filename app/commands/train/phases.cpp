#include "app/commands/train/phases.h"

#include "core/error.h"
#include "core/text.h"
#include "data/annotations/names.h"

namespace vitreo {
namespace {

using Names = std::vector<std::string>;

void add_new(Names& phases, const Names& more) {
  for (const std::string& name : more) {
    const auto alike = std::ranges::find(phases, compared_as(name), compared_as);
    if (alike == phases.end()) {
      phases.push_back(name);
    } else if (*alike != name) {
      throw InputError(
          "--data: one dataset has the phase {:?} and another {:?}; import both with a --phase-map that spells it one "
          "way",
          *alike, name);
    }
  }
}

}  // namespace

bool share_a_phase(const Names& some, const Names& others) {
  return std::ranges::find_first_of(some, others, {}, compared_as, compared_as) != some.end();
}

Names phases_to_learn(const std::vector<DatasetSubset>& sources, Names& notes) {
  Names real;
  Names simulated;
  for (const DatasetSubset& source : sources)
    add_new(source.source->is_simulated() ? simulated : real, source.source->get_metadata().at("phases"));
  if (real.empty() || share_a_phase(real, simulated)) {
    add_new(simulated, real);
    return simulated.empty() ? names_of<Phase>() : simulated;
  }
  if (!simulated.empty()) {
    notes.emplace_back(
        "The real videos have their own phases, so the simulated phases are not learnt; import --phase-map can join "
        "the two.");
  }
  return real;
}

Names default_prompts(const Names& phases) {
  const Names ours = draw_settings<Recipe>({}, Key{}).prompts;
  Names prompts;
  for (const std::string& name : phases) {
    const auto phase = from_name<Phase>(name);
    prompts.push_back(phase ? ours.at(static_cast<size_t>(*phase)) : "This is the phase: " + with_spaces(name) + '.');
  }
  return prompts;
}

}  // namespace vitreo
