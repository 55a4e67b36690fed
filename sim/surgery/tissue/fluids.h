#pragma once

#include "sim/surgery/state.h"

namespace vitreo {

/// Lets `dt_s` pass for all that an action pours in or draws out: dye, vitreous, air, a bleb, laser light.
void flow(const SimulationModel& model, State& state, Action action, float dt_s);

}  // namespace vitreo
