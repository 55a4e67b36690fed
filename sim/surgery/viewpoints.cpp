#include "sim/surgery/viewpoints.h"

namespace vitreo {
namespace {

constexpr float kWorkingDistanceMm = 175;
constexpr float kUsualRetinaMm = 0.33F;

vec3 scan_beam(const SimulationModel& model, vec3 centre_mm) { return normalize(centre_mm - model.eye.pupil_mm()); }

/// From the pupil to the retina on the beam through a point, coarsely: the window follows no fold and no dent.
float retina_range_mm(const SimulationModel& model, const Snapshot& snapshot, vec3 through_mm) {
  const Eye& eye = model.eye;
  const vec3 beam = scan_beam(model, through_mm);
  const vec2 chart_mm = eye.chart_of(eye.pupil_mm() + beam * sphere_exit_mm(eye.shape.radius_mm, eye.pupil_mm(), beam));
  const float height_mm = kUsualRetinaMm + 0.6F * eye.shape.swelling_mm +
                          bump_mm(snapshot.deformation.indent, chart_mm) +
                          0.15F * bump_mm(snapshot.deformation.bleb, chart_mm);
  return sphere_exit_mm(eye.shape.radius_mm - height_mm, eye.pupil_mm(), beam);
}

}  // namespace

mat3 camera_towards(vec3 forward, vec2 right) {
  const vec3 down = normalize(cross(forward, vec3(right, 0)));
  return glm::transpose(mat3(cross(down, forward), down, forward));
}

void follow(const SimulationModel& model, State& state) {
  const Snapshot& snapshot = state.snapshot;
  const Command& command = snapshot.command;
  Following& following = state.snapshot.following;
  const auto approach = [&](auto& value, auto target, float lag_s) {
    value = state.just_cut ? target : mix(value, target, ease(lag_s));
  };

  // An instrument pushed sideways rolls the eye, which brings the view part of the way after its tip.
  const vec2 tip_mm = command.works_inside() ? model.eye.chart_of(command.tip_mm) : command.attention_mm;
  const vec2 lead_mm = (tip_mm - command.attention_mm) / std::max(length(tip_mm - command.attention_mm) / 3, 1.0F);
  approach(following.looks_at_mm, command.attention_mm + 0.3F * lead_mm, 0.45F);
  approach(following.lit_at_mm, command.attention_mm + 0.55F * lead_mm, 0.6F);
  approach(following.zoom_out, command.zoom_out, 0.9F);
  approach(following.focus_mm, retina_range_mm(model, snapshot, model.eye.point_at(following.looks_at_mm, 0)), 0.7F);
  approach(following.exposed_for_mm, lamp(model, snapshot).throw_mm, model.scene.camera.exposure_lag_s);

  const vec3 centre_mm = command.works_inside() ? command.tip_mm : model.eye.point_at(vec2(0), kUsualRetinaMm);
  approach(following.scan_centre_mm, centre_mm, model.scene.oct.tracking_lag_ms / 1000);
  approach(following.scan_range_mm, retina_range_mm(model, snapshot, following.scan_centre_mm), 0.25F);
}

std::optional<vec2> Viewpoint::sees(vec3 point_mm, Size size) const {
  const vec2 pixel = pixel_of(lens, point_mm);
  const bool in_picture = pixel == clamp(pixel, vec2(-0.5F), vec2(size.width, size.height) - 0.5F);
  if (project(lens, point_mm).z <= 0 || !in_picture || length(pixel - lens.principal_px) > aperture_px)
    return std::nullopt;
  return pixel;
}

Viewpoint viewpoint(const SimulationModel& model, const Snapshot& snapshot, Side eye) {
  const MicroscopeSettings& microscope = model.scene.microscope;
  const vec2 size_px(microscope.size.width, microscope.size.height);
  const float side_px = std::min(size_px.x, size_px.y);
  const uint seed = model.seed("aperture");
  const vec2 stray = wander2(0.02F * snapshot.clock_s, seed) + 0.7F * wander2(0.3F * snapshot.clock_s, seed + 1);

  Viewpoint view{};
  view.lens.principal_px = 0.5F * (size_px - 1.0F) + microscope.aperture_wander * side_px * stray;
  vec3 target_mm = model.eye.point_at(snapshot.following.looks_at_mm, kUsualRetinaMm);
  if (snapshot.command.viewing == Viewing::outside) {
    target_mm = vec3(snapshot.following.looks_at_mm, model.eye.shape.radius_mm - 1.5F);
    view.lens.centre_mm = target_mm + vec3(0, 0, kWorkingDistanceMm);
    view.lens.focal_px = side_px * kWorkingDistanceMm / ((17 + microscope.field_mm) * snapshot.following.zoom_out);
    view.aperture_px = length(size_px);
    view.focus_mm = kWorkingDistanceMm;
  } else {
    const bool wide = snapshot.command.viewing == Viewing::wide;
    // Under air the same lens takes in more of the retina.
    const float half_field =
        wide ? glm::radians(microscope.wide_field_deg / 2) * (1 + 0.2F * snapshot.fluids.air)
             : std::atan(0.5F * microscope.field_mm * snapshot.following.zoom_out / snapshot.following.focus_mm);
    view.lens.centre_mm = model.eye.pupil_mm();
    view.lens.xi = wide ? mix(microscope.distortion, 1.0F, 0.7F) : microscope.distortion;
    view.aperture_px = 0.5F * microscope.aperture_share * side_px;
    view.lens.focal_px = view.aperture_px * (std::cos(half_field) + view.lens.xi) / std::sin(half_field);
    view.focus_mm =
        snapshot.following.focus_mm + 2.5F * microscope.focus_error_mm * wander(0.15F * snapshot.clock_s, seed + 2);
  }
  const float roll_rad = glm::radians(microscope.rotation_deg);
  const vec3 sight_mm = target_mm - view.lens.centre_mm;
  if (eye == Side::right) {
    const vec3 right = vec3(1, 0, 0) * camera_towards(normalize(sight_mm), heading(roll_rad));
    view.lens.centre_mm += right * length(sight_mm) * std::tan(glm::radians(microscope.stereo_deg));
  }
  view.lens.camera_from_eye = camera_towards(normalize(target_mm - view.lens.centre_mm), heading(roll_rad));
  return view;
}

Lamp lamp(const SimulationModel& model, const Snapshot& snapshot) {
  const LightSettings& light = model.scene.light;
  if (snapshot.command.viewing == Viewing::outside) {
    return {vec3(6, -8, kWorkingDistanceMm), normalize(vec3(-6, 8, -kWorkingDistanceMm)), 1, kWorkingDistanceMm};
  }
  const uint seed = model.seed("light");
  const vec2 aim_chart_mm =
      snapshot.following.lit_at_mm + 1.8F * light.wander_mm * wander2(0.25F * snapshot.clock_s, seed);
  const vec3 aim_mm = model.eye.point_at(aim_chart_mm, kUsualRetinaMm);
  const vec3 reach_mm = aim_mm - model.trocar_mm(Port::light);
  const float deepest_mm = length(reach_mm) - 2.5F;
  Lamp result{{}, normalize(reach_mm), glm::radians(light.cone_deg / 2), 0};
  if (light.source == LightSource::chandelier) {
    result.half_cone_rad = glm::radians(70.0F);
    result.throw_mm = deepest_mm;
  } else {
    const float usual_mm =
        light.distance_mm * snapshot.following.zoom_out + (snapshot.command.viewing == Viewing::wide ? 5.5F : 0);
    result.throw_mm = std::min(usual_mm * (1 + 0.2F * wander(0.2F * snapshot.clock_s, seed + 1)), deepest_mm);
  }
  result.position_mm = aim_mm - result.throw_mm * result.direction;
  return result;
}

std::pair<vec3, vec3> trocar_track_mm(const SimulationModel& model, int port) {
  const vec3 site_mm = model.trocars_mm.at(std::min(port, kPorts - 1));
  const vec3 slant = normalize(vec3(across(vec2(site_mm)), 0)) * (site_mm.x > 0 ? -0.5F : 0.5F);
  return {site_mm, site_mm + 40.0F * normalize(normalize(site_mm) + slant)};
}

std::vector<PosedTool> posed_tools(const SimulationModel& model, const Snapshot& snapshot) {
  const Command& command = snapshot.command;
  const bool outside = command.viewing == Viewing::outside;
  std::vector<PosedTool> tools;
  if (command.instrument) {
    const vec3 pivot_mm = outside ? trocar_track_mm(model, command.ports_made).second : model.trocar_mm(Port::work);
    tools.emplace_back(model.tool(*command.instrument), command.tip_mm, pivot_mm, command.roll_rad,
                       command.jaw_closure);
  }
  if (!outside && model.scene.light.source == LightSource::light_pipe &&
      model.scene.procedure.kind != ProcedureKind::survey) {
    tools.emplace_back(model.tool(Instrument::light_pipe), lamp(model, snapshot).position_mm,
                       model.trocar_mm(Port::light), 0, 0);
  }
  return tools;
}

std::array<ScanPlane, 2> scan_planes(const SimulationModel& model, const Snapshot& snapshot) {
  const OctSettings& oct = model.scene.oct;
  const vec3 pupil_mm = model.eye.pupil_mm();
  const uint seed = model.seed("scan");
  const bool tracking = snapshot.command.works_inside();
  // Without an instrument to track, the error is the eye's own unsteady fixation.
  const vec2 error_mm =
      2.5F * (tracking ? oct.tracking_jitter_um / 1000 : 0.03F) * wander2(11 * snapshot.clock_s, seed);
  const vec3 beam = scan_beam(model, snapshot.following.scan_centre_mm + vec3(error_mm, 0));
  const vec3 course = tracking ? snapshot.command.tip_mm - model.trocar_mm(Port::work)
                               : vec3(heading(snapshot.command.scan_angle_rad), 0);
  const vec3 sideways = normalize(cross(beam, course) + vec3(1e-6F, 0, 0));
  const vec3 outwards = normalize(pupil_mm + snapshot.following.scan_range_mm * beam);

  std::array<ScanPlane, 2> planes{};
  for (size_t i = 0; i < planes.size(); ++i) {
    ScanPlane& scan = planes.at(i);
    scan.beam = beam;
    scan.lateral = i == 0 ? cross(sideways, beam) : sideways;
    scan.origin_mm = pupil_mm + beam * (snapshot.following.scan_range_mm - oct.retina_position * oct.depth_mm);
    scan.middle_column = 0.5F * static_cast<float>(oct.size.width - 1);
    scan.mm_per_column = oct.width_mm / static_cast<float>(oct.size.width);
    scan.mm_per_row = oct.depth_mm / static_cast<float>(oct.size.height);
    scan.offset_mm = 2.5F * oct.window_wander_mm * wander(0.35F * snapshot.clock_s, seed + 1);
    scan.tilt = oct.tilt * dot(scan.lateral, vec3(heading(static_cast<float>(seed % 628) / 100), 0)) +
                oct.flattening * dot(outwards, scan.lateral) / dot(outwards, beam);
    scan.curvature_per_mm = oct.flattening / (2 * model.eye.shape.radius_mm);
    scan.medium_index = snapshot.fluids.air >= 1 ? 1 : kVitreousIndex;
  }
  return planes;
}

float oct_loss_db(const SimulationModel& model, const Snapshot& snapshot) {
  const float share = model.scene.oct.signal_loss;
  // Once in each stretch of eight seconds, the signal fades for the stated share of it.
  const float phase = glm::fract(snapshot.clock_s / 8 + wander(0.05F * snapshot.clock_s, model.seed("fading")));
  const float faded = share >= 1 ? 1 : saturate(80 * std::min(phase, share - phase));
  const float exchanging = snapshot.fluids.air < 1 ? 14 * snapshot.fluids.air : 5;
  return 45 * faded + exchanging + (model.scene.eye.lens == EyeLens::cataract ? 3.0F : 0.0F);
}

}  // namespace vitreo
