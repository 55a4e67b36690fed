#include "sim/render/view.h"

#include "sim/surgery/viewpoints.h"

namespace vitreo {
namespace {

/// Red, green and blue absorbance of a full stain.
vec3 get_dye_absorbance(Dye dye) {
  return std::array{vec3(1.0F, 0.65F, 0.0F), vec3(1.15F, 0.08F, 0.55F), vec3(0.95F, 0.85F, 0.1F), vec3(0)}.at(
      static_cast<size_t>(dye));
}

/// Trocar hubs are coloured by gauge.
vec3 get_hub_colour(int gauge) {
  if (gauge <= 23) return {0.8F, 0.25F, 0.03F};
  return gauge <= 25 ? vec3(0.03F, 0.35F, 0.45F) : vec3(0.3F, 0.1F, 0.45F);
}

/// A pinhole at the lamp that takes in the part of the eye that the microscope sees.
Lens make_light_lens(const SimulationModel& model, const Lamp& light, const Viewpoint& view, bool outside,
                     int shadow_px) {
  const vec3 sight = ray_of(view.lens, view.lens.principal_px);
  const float range_mm =
      outside ? view.focus_mm : sphere_exit_mm(model.eye.shape.radius_mm, view.lens.centre_mm, sight);
  const vec3 middle_mm = view.lens.centre_mm + range_mm * sight - light.position_mm;
  const float field_mm = (outside ? 0.5F : 1.25F) * view.aperture_px / magnification(view.lens, range_mm);
  const float half_px = 0.5F * static_cast<float>(shadow_px);
  return {camera_towards(normalize(middle_mm), vec2(1, 0.01F)), light.position_mm, vec2(half_px - 0.5F),
          half_px / std::min(field_mm / length(middle_mm), 1.6F), 0};
}

void set_light_parameters(View& view, const SimulationModel& model, const Snapshot& snapshot, const Lamp& light) {
  const LightSettings& settings = model.scene.light;
  const bool wide = snapshot.command.viewing == Viewing::wide;
  const float half_cone_rad = light.half_cone_rad * (wide ? 1.4F : 1.1F);
  view.light_direction = light.direction;
  view.cone_cos = std::cos(half_cone_rad);
  view.throw_mm = light.throw_mm;
  view.source_mm = view.outside != 0 ? 15 : settings.source_mm;
  view.scatter = settings.scatter;

  const vec3 glare_mm = light.position_mm + 0.5F * light.direction;
  view.glare_px = pixel_of(view.lens, glare_mm);
  view.glare_radius_px = 0.55F * magnification(view.lens, length(glare_mm - view.lens.centre_mm));
  view.glare = view.outside != 0 || settings.source == LightSource::chandelier
                   ? 0
                   : 0.6F * settings.glare * (1 + 2 * snapshot.fluids.air);
}

void set_camera_parameters(View& view, const SimulationModel& model, const Snapshot& snapshot, const Lamp& light) {
  const Scene& scene = model.scene;
  const float yellowing = std::array{0.12F, 0.35F, 0.0F}.at(static_cast<size_t>(scene.eye.lens));
  const float warmth = 0.25F * scene.light.warmth + yellowing;
  const vec3 balance = vec3(1, scene.camera.green_gain, scene.camera.blue_gain) * exp(warmth * vec3(0.2F, 0, -1));
  // Auto-exposure makes up for the pigment, and late, for the distance of the light. The microscope's own lamp has the
  // colour that the camera was balanced for.
  const float exposure = scene.camera.exposure * square(snapshot.following.exposed_for_mm / light.throw_mm);
  view.gain = view.outside != 0 ? 1.25F * std::sqrt(exposure) * pow(balance, vec3(0.15F))
                                : exposure * balance * mix(2.2F, 3.6F, scene.eye.pigmentation) * vec3(1, 0.7F, 0.95F);
  view.saturation = scene.camera.saturation;
  view.inverse_gamma = 1 / scene.camera.gamma;
  view.noise = scene.camera.noise;
}

}  // namespace

View make_view(const ResidentFrame& frame, Side eye, int shadow_px) {
  const SimulationModel& model = *frame.model;
  const Scene& scene = model.scene;
  const Snapshot& snapshot = *frame.snapshot;
  const Command& command = snapshot.command;
  const Viewpoint point = viewpoint(model, snapshot, eye);
  const Lamp light = lamp(model, snapshot);
  const bool outside = command.viewing == Viewing::outside;

  View view{};
  view.lens = point.lens;
  view.light = make_light_lens(model, light, viewpoint(model, snapshot), outside, shadow_px);
  view.eye = model.eye.shape;
  view.deformation = snapshot.deformation;
  view.maps = frame.maps;
  view.sheet_map = frame.sheet_map;
  view.size_px = vec2(scene.microscope.size.width, scene.microscope.size.height);
  view.outside = static_cast<uint>(outside);
  view.noise_seed = frame.get_noise_key().child(name_of(eye), frame.number).bits32();
  view.clock_s = snapshot.clock_s;

  // The optics blur alike at any zoom, so the blur is stated for the close view and kept in pixels.
  const bool cataract = scene.eye.lens == EyeLens::cataract;
  const float close_px_per_mm =
      scene.microscope.aperture_share * std::min(view.size_px.x, view.size_px.y) / scene.microscope.field_mm;
  view.aperture_px = point.aperture_px;
  view.aperture_softness = scene.microscope.aperture_softness;
  view.ring = scene.microscope.ring;
  view.focus_mm = point.focus_mm;
  view.defocus = (command.viewing == Viewing::contact ? 0.032F : 0.025F) / scene.microscope.depth_of_field_mm;
  view.softness_px = std::hypot(0.9F, (cataract ? 1.3F : 1.0F) * scene.microscope.softness_um / 1000 * close_px_per_mm);
  view.max_blur_px = kMaxBlurFraction * view.size_px.x;
  view.haze = (cataract ? 0.16F : 0.03F) + 0.08F * snapshot.fluids.air;
  if (outside) view.haze *= 0.3F;
  view.air = snapshot.fluids.air;

  view.tip_px = pixel_of(view.lens, command.tip_mm);
  view.tip_motion_px =
      pixel_of(view.lens, command.tip_mm + snapshot.tip_velocity_mm_s * scene.camera.shutter_ms / 1000.0F) -
      view.tip_px;
  view.reflectance = scene.instruments.reflectance;
  view.roughness = scene.instruments.roughness;
  view.dye_absorbance = scene.instruments.dye_strength * get_dye_absorbance(scene.instruments.dye);
  view.dye_whiteness = scene.instruments.dye == Dye::triamcinolone ? scene.instruments.dye_strength : 0;

  for (size_t port = 0; port < kPorts; ++port) view.trocars_mm[port] = vec2(model.trocars_mm.at(port));
  view.hub_colour = get_hub_colour(scene.instruments.gauge);
  view.ports_made = static_cast<float>(command.ports_made);
  view.infusion_attached = command.infusion_attached;
  view.implant = scene.eye.lens == EyeLens::implant ? 1 : 0;
  set_light_parameters(view, model, snapshot, light);
  set_camera_parameters(view, model, snapshot, light);
  return view;
}

}  // namespace vitreo
