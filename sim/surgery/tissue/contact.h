#pragma once

#include "sim/surgery/state.h"

// What the working instrument does to tissue during one tick.
namespace vitreo {

/// Dents the retina under the tip, and punctures or bruises it.
void press_retina(const SimulationModel& model, State& state);

/// Grips what lies between closing jaws, and lets go as they open.
void work_jaws(const SimulationModel& model, State& state, float closure_before);

/// Moves the sheets, and tents the retina where one pulls on it.
void pull_sheets(State& state);

}  // namespace vitreo
