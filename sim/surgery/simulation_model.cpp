#include "sim/surgery/simulation_model.h"

namespace vitreo {

SimulationModel::SimulationModel(Scene drawn, Key sequence)
    : scene(std::move(drawn)), key(sequence), eye(scene.eye, sequence.child("anatomy")) {
  for (size_t kind = 0; kind < names_of<Instrument>().size(); ++kind)
    tools.emplace_back(static_cast<Instrument>(kind), scene);

  const float radius_mm = eye.outer_radius_mm();
  const float from_pole = std::asin(kLimbusRadiusMm / radius_mm) + scene.instruments.trocar_offset_mm / radius_mm;
  const auto at = [&](float from_superior) {
    return radius_mm * vec3(std::sin(from_pole) * heading(from_superior - kPi / 2), std::cos(from_pole));
  };
  const float work =
      glm::radians(scene.instruments.trocar_angle_deg) * (scene.surgeon.hand == Side::right ? 1.0F : -1.0F);
  const float inferotemporal = glm::radians(eye.shape.disc_mm.x > 0 ? -132.0F : 132.0F);
  trocars_mm = {at(inferotemporal), at(-work), at(work)};
}

}  // namespace vitreo
