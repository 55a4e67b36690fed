#pragma once

#include "sim/surgery/snapshot.h"

namespace vitreo {

/// A stretch of the video that shows one phase.
struct Shot {
  Phase phase;
  Membrane membrane;  ///< The one to be stained or peeled.
  float weight;       ///< Its claim on the time that is left when it starts.
};

/// Decides, as an editor would, which phases the video shows and for how long.
std::vector<Shot> plan_edit(const SimulationModel& model);

}  // namespace vitreo
