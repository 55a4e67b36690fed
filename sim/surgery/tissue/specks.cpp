#include "sim/surgery/tissue/specks.h"

#include <bit>

namespace vitreo {

std::vector<Floater> floaters_at(const SimulationModel& model, const Snapshot& snapshot) {
  Random random(model.eye.key.child("floaters"));
  std::vector<Floater> floaters(model.scene.eye.floaters);
  for (Floater& floater : floaters) {
    const auto seed = static_cast<uint>(random.bits());
    const vec2 place_mm = 4.5F * in_unit_disc(random) + 2.0F * wander2(0.13F * snapshot.clock_s, seed);
    floater.centre_mm = model.eye.point_at(place_mm, 0.6F + random.log_uniform(0.1F, 3));
    floater.radius_mm = random.log_uniform(0.03F, 0.09F);
    const float length_mm = random.chance(0.6F) ? 0 : 3 * floater.radius_mm;
    floater.stretch_mm = vec3(length_mm * heading(4 * wander(0.1F * snapshot.clock_s, seed + 1)), 0);
  }
  return floaters;
}

std::vector<Lobe> bleeds_at(const Snapshot& snapshot) {
  std::vector<Lobe> lobes;
  for (const Mark& mark : snapshot.marks) {
    // A bleed wells up over a second or two, in a few lobes.
    Random random(Key(std::bit_cast<uint32_t>(mark.radius_mm)));
    const float radius_mm = mark.radius_mm * (1.3F - exp(mark.since_s - snapshot.clock_s));
    for (int lobe = 0; lobe < 3 && !mark.is_burn; ++lobe) {
      lobes.push_back({mark.chart_mm + 0.7F * radius_mm * in_unit_disc(random), radius_mm});
    }
  }
  return lobes;
}

}  // namespace vitreo
