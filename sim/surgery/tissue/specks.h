#pragma once

#include "sim/surgery/snapshot.h"

// Small things that both sensors show.
namespace vitreo {

struct Floater {
  vec3 centre_mm;
  float radius_mm;
  vec3 stretch_mm;  ///< A shred reaches this far either way; a speck is round.
};

std::vector<Floater> floaters_at(const SimulationModel& model, const Snapshot& snapshot);

/// A round pool of blood in the top of the retina.
struct Lobe {
  vec2 chart_mm;
  float radius_mm;
};

std::vector<Lobe> bleeds_at(const Snapshot& snapshot);

}  // namespace vitreo
