#pragma once

#include "sim/surgery/state.h"

// An operation that a user steers, by a file or step by step.
namespace vitreo {

/// Where the user wants the instrument. With a cannula, the closure is the plunger.
struct Waypoint {
  vec3 from_fovea_mm;
  float jaw_closure;
};

/// One that the instrument cannot reach is an InputError that starts with `place`.
void check_waypoint(const SimulationModel& model, const Waypoint& point, const std::string& place);

/// What has been done before the user takes over, each with its seconds.
std::vector<std::pair<Action, float>> preparation(const SimulationModel& model);

/// The tick that is the share `t` of the way between two waypoints. Its action is read from the movement.
Command steer(const SimulationModel& model, const Snapshot& snapshot, const Waypoint& from, const Waypoint& to,
              float t);

}  // namespace vitreo
