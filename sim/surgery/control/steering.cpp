#include "sim/surgery/control/steering.h"

#include "core/error.h"

namespace vitreo {
namespace {

bool injects(const SimulationModel& model) { return model.scene.procedure.kind == ProcedureKind::subretinal_injection; }

}  // namespace

void check_waypoint(const SimulationModel& model, const Waypoint& point, const std::string& place) {
  const bool closure_fits = point.jaw_closure >= 0 && point.jaw_closure <= 1;
  if (!closure_fits) throw InputError("{}: jaw_closure is {}, outside 0 to 1", place, point.jaw_closure);
  const vec3 tip_mm = model.eye.point_at(vec2(0), 0) + point.from_fovea_mm;
  const bool inside = model.eye.height_mm_of(tip_mm) >= -0.3F && tip_mm.z <= model.eye.pupil_mm().z - 4;
  if (!inside)
    throw InputError("{}: the tip is outside the vitreous cavity; positions are millimetres from the fovea, with z up",
                     place);
}

std::vector<std::pair<Action, float>> preparation(const SimulationModel& model) {
  if (injects(model)) return {{Action::vitrectomy, kVitrectomyS}};
  return {{Action::vitrectomy, kVitrectomyS}, {Action::stain, kStainS}, {Action::wash, kWashS}};
}

Command steer(const SimulationModel& model, const Snapshot& snapshot, const Waypoint& from, const Waypoint& to,
              float t) {
  Command command{.instrument = injects(model) ? Instrument::cannula : Instrument::forceps,
                  .tip_mm = model.eye.point_at(vec2(0), 0) + mix(from.from_fovea_mm, to.from_fovea_mm, t),
                  .jaw_closure = mix(from.jaw_closure, to.jaw_closure, t)};
  if (injects(model)) {
    command.action = snapshot.punctured && command.jaw_closure > 0.5F ? Action::inject : Action::advance;
    return command;
  }
  command.phase = Phase::membrane_peeling;
  if (snapshot.held) {
    command.action = to.jaw_closure < from.jaw_closure ? Action::release : Action::pull;
  } else {
    command.action = to.jaw_closure > from.jaw_closure ? Action::grasp : Action::approach;
  }
  return command;
}

}  // namespace vitreo
