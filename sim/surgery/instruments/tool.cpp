#include "sim/surgery/instruments/tool.h"

#include "core/error.h"

namespace vitreo {
namespace {

std::string rig_of(Instrument kind, const Scene& scene) {
  const InstrumentSettings& chosen = scene.instruments;
  const auto either = [](const std::string& own, const std::string& built_in) { return own.empty() ? built_in : own; };
  switch (kind) {
    case Instrument::forceps:
      return either(chosen.forceps_rig, name_of(chosen.forceps) + "_forceps");
    case Instrument::cannula:
      return either(chosen.cannula_rig,
                    scene.procedure.kind == ProcedureKind::subretinal_injection ? "injection_cannula" : "dye_cannula");
    case Instrument::cutter:
      return either(chosen.cutter_rig, name_of(kind));
    case Instrument::scraper:
      return either(chosen.scraper_rig, name_of(kind));
    case Instrument::laser_probe:
      return either(chosen.laser_probe_rig, name_of(kind));
    case Instrument::light_pipe:
      return either(chosen.light_pipe_rig, name_of(kind));
    default:
      return name_of(kind);
  }
}

/// Outer diameters of 23 to 27 gauge tubing.
constexpr std::array kShaftDiameterMm = {0.64F, 0.57F, 0.51F, 0.46F, 0.41F};

}  // namespace

Tool::Tool(Instrument kind, const Scene& scene)
    : kind(kind),
      model(load_tool(rig_of(kind, scene))),
      scale(model->shaft_diameter_mm > 0 ? kShaftDiameterMm.at(scene.instruments.gauge - 23) / model->shaft_diameter_mm
                                         : 1),
      jaw_opening_mm(scene.instruments.jaw_opening_mm) {
  if (kind == Instrument::forceps && model->hinge_mm == 0) {
    throw InputError("{}: a rig for forceps must give jaws.hinge", rig_of(kind, scene));
  }
}

PosedTool::PosedTool(const Tool& tool, vec3 tip_mm, vec3 pivot_mm, float roll_rad, float jaw_closure)
    : tool_(&tool),
      pose_{mat3(1), tip_mm, tool.scale, tool.model->hinge_mm > 0 ? 0.5F * tool.jaw_opening_mm * (1 - jaw_closure) : 0,
            tool.model->hinge_mm},
      pivot_distance_mm_(length(pivot_mm - tip_mm)) {
  const vec3 shaft = (pivot_mm - tip_mm) / pivot_distance_mm_;
  const vec3 level = normalize(vec3(-shaft.y, shaft.x, 0) + vec3(1e-6F, 0, 0));
  const vec3 opening = std::cos(roll_rad) * level + std::sin(roll_rad) * cross(shaft, level);
  pose_.eye_from_tool = mat3(opening, cross(shaft, opening), shaft);
}

}  // namespace vitreo
