// The shape of the retina and its membrane, as a function of place.
#ifndef VITREO_SHARED_RETINA_H
#define VITREO_SHARED_RETINA_H

#include "chart.h"
#include "noise.h"

BEGIN_SHARED

struct EyeShape {
  uint seed;
  float radius_mm;
  vec2 disc_mm;
  float disc_radius_mm;
  float cup_share;
  float cup_depth_mm;
  float disc_rim_mm;  // how far the nerve fibres heap up at the disc
  float waviness_mm;  // of the wall, which is never quite a sphere
  float cup_wall;     // width of the cup's slope, over the disc's radius
  float thickness_scale;
  float nerve_fibre_scale;
  float pit_width_mm;
  float pit_steepness;
  float choroid_mm;
  float pigmentation;
  float drusen;
  float hyaloid_mm;
  vec2 membrane_centre_mm;
  vec2 contraction_centre_mm;
  float membrane_radius_mm;  // 0 in a healthy eye
  float membrane_mm;
  float membrane_gap_mm;
  float fold_depth_mm;
  float folds_per_mm;
  float draping;   // how far the membrane sinks into the folds instead of bridging them, 0 to 1
  float tufts_mm;  // height of the lumps where it has rolled up or grown
  float swelling_mm;
  float swelling_width_mm;
  float pit_lift;    // how far the outer nuclear layer has risen into the pit, 0 to 1
  float inner_fill;  // how far the inner layers run across the fovea, 0 to 1
  float disruption;
  float pseudohole_mm;  // its radius, or 0
  float cysts;
};
ASSERT_WORDS(EyeShape, 36)

struct Bump {
  vec2 centre_mm;
  float radius_mm;
  float height_mm;
};

/// What the operation has done to the shape.
struct Deformation {
  Bump dent;    // under a tip; its height is negative
  Bump tent;    // where a flap pulls
  Bump bleb;    // fluid between the photoreceptors and the RPE
  Bump indent;  // the whole wall, pushed in from outside
};
ASSERT_WORDS(Deformation, 16)

// From the vitreous outwards; assets/tissues.yaml lists them in the same order.
const int kNerveFibre = 0;
const int kGanglion = 1;
const int kInnerPlexiform = 2;
const int kInnerNuclear = 3;
const int kOuterPlexiform = 4;
const int kOuterNuclear = 5;
const int kInnerSegments = 6;
const int kEllipsoid = 7;
const int kOuterSegments = 8;
const int kSubretinalFluid = 9;
const int kPigmentEpithelium = 10;
const int kChoroid = 11;
const int kSclera = 12;
const int kLayers = 13;

/// The tissue at one place. All heights are above the undeformed Bruch's membrane.
struct Profile {
  float top_mm[kLayers];
  float membrane_top_mm;  // where the membrane lies, if it has not been peeled
  float membrane_mm;      // its thickness; 0 beyond its edge
  float disc;             // 1 within the optic disc, where nerve replaces the layers
};

SHARED float bump_mm(IN(Bump) bump, vec2 chart_mm) {
  const vec2 offset = (chart_mm - bump.centre_mm) / max(bump.radius_mm, 1e-3f);
  return bump.height_mm * square(saturate(1.0f - dot(offset, offset)));
}

/// 1 under the membrane, falling to 0 at its edge.
SHARED float membrane_cover(IN(EyeShape) eye, vec2 chart_mm) {
  if (eye.membrane_radius_mm <= 0.0f) return 0.0f;
  const float reach_mm = eye.membrane_radius_mm * (1.0f + 0.2f * noise(0.55f * chart_mm + 0.4f, eye.seed + 10u));
  const float outer = saturate((min(reach_mm, 3.7f) - length(chart_mm - eye.membrane_centre_mm)) / 0.6f);
  return eye.pseudohole_mm > 0.0f ? outer * saturate((length(chart_mm) - eye.pseudohole_mm) / 0.08f) : outer;
}

/// Folds run outwards from where the membrane has shrunk most, and crumple near that place. 0 on a crest, 1 in a
/// trough.
SHARED float fold_trough(IN(EyeShape) eye, vec2 chart_mm) {
  const vec2 offset_mm = chart_mm - eye.contraction_centre_mm;
  const float r_mm = length(offset_mm) + 1e-4f;
  const float radial = noise(offset_mm * (1.6f * eye.folds_per_mm / r_mm) + 0.6f * chart_mm, eye.seed + 11u);
  const float crumpled = noise(eye.folds_per_mm * chart_mm + 0.3f, eye.seed + 12u);
  const float patches = smoothstep(-0.45f, 0.25f, noise(0.8f * chart_mm + 0.6f, eye.seed + 13u));
  return patches * smoothstep(-0.05f, 0.6f, mix(crumpled, 0.8f * (radial + crumpled), smoothstep(0.3f, 1.1f, r_mm)));
}

SHARED float drusen_mm(IN(EyeShape) eye, vec2 chart_mm) {
  return 0.05f * spots(2.2f * chart_mm, eye.drusen * bell(length(chart_mm) / 3.5f), eye.seed + 14u);
}

SHARED float disc_radii_from(IN(EyeShape) eye, vec2 chart_mm) {
  return length((chart_mm - eye.disc_mm) * vec2(1.04f, 0.96f)) / eye.disc_radius_mm;
}

/// Nerve fibres gather towards the disc, most of all above and below it.
SHARED float nerve_fibre_mm(IN(EyeShape) eye, vec2 chart_mm) {
  const vec2 offset_mm = chart_mm - eye.disc_mm;
  const float r_mm = length(offset_mm) + 1e-3f;
  const float arcuate = square(offset_mm.y / r_mm);
  return 0.011f +
         eye.nerve_fibre_scale * mix(0.06f, 0.12f, arcuate) * exp(-max(r_mm - 1.2f, 0.0f) / mix(1.7f, 3.2f, arcuate));
}

/// The thicknesses follow published means over rings of 1, 3 and 6 mm about the fovea.
SHARED Profile profile_at(IN(EyeShape) eye, IN(Deformation) moved, vec2 chart_mm) {
  const float r_mm = length(chart_mm * vec2(0.96f, 1.04f));
  const float pit = exp(-pow(r_mm / eye.pit_width_mm + 1e-6f, eye.pit_steepness));
  const float inner = 1.0f - pit * (1.0f - eye.inner_fill);
  const float rim = bell((r_mm - 1.1f) / 1.25f);
  const float scale = eye.thickness_scale * mix(0.55f, 1.0f, 1.0f / (1.0f + square(square(r_mm / 6.5f))));
  const float to_disc = disc_radii_from(eye, chart_mm);
  const float taper = smoothstep(0.85f, 1.5f, to_disc);

  const float cover = membrane_cover(eye, chart_mm);
  const float beads = cover > 0.0f ? noise(11.0f * chart_mm + 0.9f, eye.seed + 19u) : 0.0f;
  const float lumps = noise(1.1f * chart_mm + 0.2f, eye.seed + 15u);
  const float swell_mm = eye.swelling_mm * (1.0f + 0.25f * lumps) *
                         bell(length(chart_mm - 0.35f * eye.contraction_centre_mm) / eye.swelling_width_mm);
  const float lift_mm = eye.pit_lift * (1.0f - inner) * (0.085f * scale + 0.65f * swell_mm);
  // Traction makes the border of Henle's layer wavy and, at stage 4, all the others.
  const float ripple_mm = noise(3.3f * chart_mm + 0.7f, eye.seed + 16u) * (0.005f + 0.07f * swell_mm) * inner;
  const float jumble_mm = eye.disruption * 0.25f * swell_mm * noise(2.3f * chart_mm + 0.5f, eye.seed + 17u);
  const float trough_mm =
      eye.fold_depth_mm * cover * mix(0.3f, 1.0f, max(inner, eye.pit_lift)) * fold_trough(eye, chart_mm);

  float thick_mm[kLayers];
  thick_mm[kNerveFibre] = inner * (nerve_fibre_mm(eye, chart_mm) * smoothstep(-0.8f, 2.0f, r_mm) + 0.04f * swell_mm) +
                          eye.disc_rim_mm * (1.0f - taper) * (1.0f + 0.6f * lumps);
  thick_mm[kGanglion] = inner * taper * (scale * (0.021f + 0.037f * rim) + 0.24f * swell_mm - jumble_mm);
  thick_mm[kInnerPlexiform] = inner * taper * (scale * (0.027f + 0.018f * rim) + 0.16f * swell_mm);
  thick_mm[kInnerNuclear] =
      inner * taper * (scale * (0.029f + 0.013f * rim) + 0.24f * swell_mm + jumble_mm - ripple_mm);
  thick_mm[kOuterPlexiform] = taper * mix(0.25f, 1.0f, inner) * (scale * (0.025f + 0.008f * rim) + 0.07f * swell_mm);
  thick_mm[kOuterNuclear] = taper * (scale * (0.054f + 0.02f * bell(r_mm / 1.6f) + 0.046f * bell(r_mm / 0.42f)) +
                                     0.25f * swell_mm * max(inner, eye.pit_lift) + lift_mm + ripple_mm);
  thick_mm[kInnerSegments] = 0.021f * scale;
  thick_mm[kEllipsoid] = 0.014f * scale;
  thick_mm[kOuterSegments] = scale * (0.013f + 0.016f * bell(r_mm / 0.45f));
  thick_mm[kSubretinalFluid] = bump_mm(moved.bleb, chart_mm);
  thick_mm[kPigmentEpithelium] = 0.033f * scale + drusen_mm(eye, chart_mm);

  Profile profile;
  const float pressed_mm = bump_mm(moved.dent, chart_mm) + bump_mm(moved.tent, chart_mm);
  const float wall_mm = bump_mm(moved.indent, chart_mm) + 0.3f * pressed_mm +
                        eye.waviness_mm * smoothstep(0.0f, 5.0f, r_mm) * noise(0.22f * chart_mm + 0.5f, eye.seed + 21u);
  profile.top_mm[kChoroid] = wall_mm;
  profile.top_mm[kSclera] = wall_mm - eye.choroid_mm * mix(0.55f, 1.0f, bell(r_mm / 4.0f)) * (1.0f + 0.15f * lumps) *
                                          smoothstep(0.3f, 3.0f, to_disc);
  UNROLL for (int k = kPigmentEpithelium; k >= 0; --k)
    profile.top_mm[k] = profile.top_mm[k + 1] + max(thick_mm[k], 0.0f);

  // The wall takes a part of a dent or tent; the layers share the rest in proportion to their thickness.
  const float stretch = 0.7f * pressed_mm / (profile.top_mm[0] - wall_mm);
  UNROLL for (int k = 0; k < kChoroid; ++k)
    profile.top_mm[k] += stretch * (profile.top_mm[k] - wall_mm);

  const float cup_mm =
      eye.cup_depth_mm * (1.0f - smoothstep(eye.cup_share, eye.cup_share + eye.cup_wall, to_disc + 0.1f * lumps));
  const float gap_mm = eye.membrane_gap_mm * smoothstep(0.05f, 0.7f, noise(0.6f * chart_mm + 0.8f, eye.seed + 18u));
  const float bridge_mm = min(eye.membrane_gap_mm, 0.09f) * (1.0f - inner) * (1.0f - eye.pit_lift);
  // Tufts gather in patches, most of all along the membrane's edge.
  const float tufted =
      cover > 0.0f ? saturate(2.5f * noise(0.9f * chart_mm + 0.1f, eye.seed + 20u) + 0.7f - cover) : 0.0f;
  profile.membrane_mm = min(2.0f * cover, 1.0f) * (eye.membrane_mm * max(0.7f + 0.7f * lumps + 0.25f * beads, 0.1f) +
                                                   eye.tufts_mm * tufted * saturate(0.3f + 1.1f * beads));
  profile.membrane_top_mm =
      profile.top_mm[0] - cup_mm - eye.draping * trough_mm + cover * (gap_mm + bridge_mm) + profile.membrane_mm;

  profile.top_mm[0] -= trough_mm + cup_mm;
  UNROLL for (int k = 1; k < kLayers; ++k) {
    const float folded = k < kOuterPlexiform ? 0.6f / float(k) : 0.0f;
    profile.top_mm[k] = min(profile.top_mm[k] - folded * trough_mm, profile.top_mm[k - 1]);
  }
  profile.disc = 1.0f - smoothstep(0.92f, 1.02f, to_disc);
  return profile;
}

/// How far along a ray it meets the top of the retina or, if `membrane`, the top of the unpeeled membrane.
/// The result is negative for an origin that already lies deeper.
SHARED float surface_distance_mm(IN(EyeShape) eye, IN(Deformation) moved, vec3 origin_mm, vec3 direction,
                                 bool membrane) {
  float distance_mm = sphere_exit_mm(eye.radius_mm - 0.35f, origin_mm, direction);
  for (int round = 0; round < 5; ++round) {
    const Profile profile = profile_at(eye, moved, chart_from_eye(eye.radius_mm, origin_mm + distance_mm * direction));
    distance_mm =
        sphere_exit_mm(eye.radius_mm - (membrane ? profile.membrane_top_mm : profile.top_mm[0]), origin_mm, direction);
  }
  return distance_mm;
}

END_SHARED
#endif
