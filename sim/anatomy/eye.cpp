#include "sim/anatomy/eye.h"

#include <array>

namespace vitreo {
namespace {

struct Span {
  float low;
  float high;
};

/// How a membrane of each stage, from 1, deforms the retina. The fovea thickens from about 300 to about 600 µm.
struct StageEffects {
  Span swelling_mm;
  Span pit_lift;
  Span inner_fill;
  Span disruption;
  float folding;
};
constexpr std::array<StageEffects, 4> kStages = {{
    {{0.0F, 0.09F}, {0.0F, 0.7F}, {0.0F, 0.1F}, {0, 0}, 0.85F},
    {{0.02F, 0.16F}, {0.6F, 1.1F}, {0.0F, 0.25F}, {0, 0}, 1.0F},
    {{0.10F, 0.22F}, {0.9F, 1.3F}, {0.6F, 0.9F}, {0.0F, 0.25F}, 1.15F},
    {{0.20F, 0.34F}, {0.9F, 1.3F}, {0.75F, 1.0F}, {0.6F, 1.0F}, 1.4F},
}};

void add_membrane(EyeShape& shape, const EyeSettings& settings, Random random) {
  const StageEffects& stage = kStages.at(static_cast<size_t>(settings.erm_stage - 1));
  const auto draw = [&](Span span) { return random.uniform(span.low, span.high); };
  // A membrane that has left the pit alone often lies to one side of it.
  shape.membrane_centre_mm = (settings.erm_stage == 1 ? 0.9F : 0.4F) * in_unit_disc(random);
  shape.contraction_centre_mm = 1.4F * in_unit_disc(random);
  shape.membrane_radius_mm = settings.membrane_radius_mm;
  shape.membrane_mm = settings.membrane_um / 1000;
  shape.membrane_gap_mm = settings.membrane_gap_um / 1000;
  shape.fold_depth_mm = stage.folding * settings.fold_depth_um / 1000;
  shape.folds_per_mm = random.log_uniform(3.5F, 9);
  shape.draping = settings.membrane_draping;
  shape.tufts_mm = settings.tufts_um / 1000;
  shape.swelling_mm = draw(stage.swelling_mm);
  shape.swelling_width_mm = settings.membrane_radius_mm * draw({0.5F, 0.9F});
  shape.pit_lift = draw(stage.pit_lift);
  shape.inner_fill = draw(stage.inner_fill);
  shape.disruption = draw(stage.disruption);
  shape.cysts = settings.cysts;
  // A shrinking membrane draws the rim of the pit inwards.
  shape.pit_width_mm *= draw({0.55F, 1});
  if (settings.pseudohole && settings.erm_stage <= 2) {
    shape.pseudohole_mm = shape.pit_width_mm = draw({0.2F, 0.35F});
    shape.pit_steepness = draw({3.5F, 6});
    shape.pit_lift = shape.inner_fill = 0;
  }
}

}  // namespace

Eye::Eye(const EyeSettings& settings, Key key)
    : key(key), vessel_scale(settings.vessel_scale), tortuosity(settings.tortuosity) {
  Random random(key.child("shape"));
  // The surgeon sits at the patient's head, so the disc of a right eye is on the left, and a little superior.
  const float nasal = settings.side == Side::right ? -1.0F : 1.0F;
  const float elevation = glm::radians(random.normal(6.5F, 3));
  shape.seed = key.child("texture").bits32();
  shape.radius_mm = 0.47F * settings.axial_length_mm;
  shape.disc_mm = settings.disc_distance_mm * vec2(nasal * std::cos(elevation), -std::sin(elevation));
  shape.disc_radius_mm = settings.disc_diameter_mm / 2;
  shape.cup_share = settings.cup_share;
  shape.cup_depth_mm = random.uniform(0.1F, 0.5F) + settings.cup_share * random.uniform(0, 1.1F);
  shape.cup_wall = random.uniform(0.25F, 0.8F);
  shape.disc_rim_mm = random.uniform(0.05F, 0.26F);
  shape.waviness_mm = settings.wall_waviness_um / 1000;
  shape.thickness_scale = settings.thickness_scale;
  shape.nerve_fibre_scale = random.log_uniform(0.7F, 1.5F);
  shape.pit_width_mm = 0.235F * settings.pit_diameter_mm;
  shape.pit_steepness = random.uniform(1.35F, 2.2F);
  shape.choroid_mm = settings.choroid_um / 1000;
  shape.pigmentation = settings.pigmentation;
  shape.drusen = settings.drusen;
  shape.hyaloid_mm = settings.hyaloid_um / 1000;
  shape.swelling_width_mm = 1;
  if (settings.erm_stage > 0) add_membrane(shape, settings, Random(key.child("membrane")));
}

vec3 Eye::above_mm(vec2 chart_mm, float height_mm) const {
  return point_at(chart_mm, profile_at(shape, Deformation{}, chart_mm).membrane_top_mm + height_mm);
}

}  // namespace vitreo
