// The front of the eye, under the microscope's own light. `p` is in millimetres across the eye frame.
#include "outer_range.glsl"

// A number from 0 to 1 that belongs to this eye.
float trait(uint which) { return 0.5 + 0.5 * signed_pair(hash(view.eye.seed + 50u + which)).x; }

// 1 inside a shape, given the distance outside its edge.
float inside(float distance_mm, float soft_mm) { return saturate(0.5 - distance_mm / soft_mm); }

vec3 iris_and_pupil(vec2 p, float soft_mm) {
  const float r_mm = length(p);
  const vec2 outwards = p / max(r_mm, 1e-3);
  const float pupil_mm = 3.3 + 0.8 * trait(0u);
  const float fibres =
      0.5 * noise(22.0 * outwards + 1.1 * p, view.eye.seed + 60u) + 0.8 * noise(1.3 * p, view.eye.seed + 61u);
  const float brown = smoothstep(0.25, 0.6, view.eye.pigmentation + 0.4 * trait(1u) - 0.2);
  const vec3 iris = mix(vec3(0.085, 0.105, 0.095), vec3(0.085, 0.032, 0.011), brown) * (1.0 + 0.6 * fibres) *
                    mix(0.35, 1.0, smoothstep(0.0, 0.35, r_mm - pupil_mm)) * mix(1.0, 0.5, smoothstep(4.9, 5.7, r_mm));
  const vec3 red_reflex = vec3(0.36, 0.06, 0.012) * mix(0.03, 1.0, square(trait(2u))) *
                          (0.2 + 0.8 * bell(length(p - 1.2) / 3.2)) * (1.0 + 0.15 * fibres);
  // An implant shows its edge, and mirrors the lamp once more.
  const float implant = view.implant * (0.05 * bell((distance(p, vec2(0.15, 0.1)) - 3.0) / (0.07 + soft_mm)) +
                                        0.5 * bell(distance(p, vec2(-1.1, 1.3)) / 0.25));
  return mix(iris, red_reflex + implant + 2.0 * view.haze * vec3(0.6, 0.55, 0.35), inside(r_mm - pupil_mm, soft_mm));
}

float conjunctival_blood_mm(vec2 uv) { return sample_blood_mm(view.maps, uv).a; }

vec3 globe(vec2 p, float soft_mm, float blotch) {
  const float r_mm = length(p);
  const float iris_weight = 1.0 - smoothstep(-0.8, 0.4, r_mm - kLimbusRadiusMm + 0.1 * blotch);
  const vec3 iris = iris_weight > 0.0 ? iris_and_pupil(p, soft_mm) : vec3(0);
  if (iris_weight >= 1.0) return iris;
  const vec2 uv = 0.5 + 0.5 * p / kFrontReachMm;
  const vec2 blur_uv = vec2(0.5, 0.3) * soft_mm / (2.0 * kFrontReachMm);
  // The same tree, turned and seen through more tissue, stands for the deeper vessels of the episclera.
  const float blood_mm = (0.5 * conjunctival_blood_mm(uv + blur_uv) + 0.5 * conjunctival_blood_mm(uv - blur_uv) +
                          0.4 * conjunctival_blood_mm(uv.yx) + 0.25 * conjunctival_blood_mm(1.0 - uv));
  const float flush = (0.25 + 0.6 * trait(3u)) * (0.55 + 0.8 * blotch + smoothstep(7.0, 12.0, r_mm));
  const float bruise = view.ports_made * trait(6u) * bell((distance(p, view.trocars_mm[0]) + 1.5 * blotch) / 1.8);
  const vec3 sclera = vec3(0.95, 0.8, 0.6) * exp(-(flush + bruise + 22.0 * blood_mm) * vec3(0.22, 1.0, 1.05)) /
                      (1.0 + pow(r_mm / 10.5, 6.0));
  const vec3 rim = mix(sclera, vec3(0.27, 0.25, 0.22), 0.7 * bell((r_mm - kLimbusRadiusMm) / 0.7));
  return mix(rim, iris, iris_weight);
}

// How far a point lies under the lids; negative in their opening.
float get_lid_distance_mm(vec2 p) { return abs(p.y) - (10.2 + 1.4 * trait(4u)) * (1.0 - pow(abs(p.x) / 14.5, 2.6)); }

// Lids held apart by a wire speculum, and the drape around them.
vec3 with_lids(vec3 colour, vec2 p, float lid_mm, float soft_mm, float blotch) {
  if (lid_mm < -2.0 - soft_mm) return colour;
  const float lashes =
      smoothstep(0.0, 0.7, noise(vec2(5.0 * (p.x - 0.04 * p.x * lid_mm), 0.3 * p.y), view.eye.seed + 62u)) *
      bell((lid_mm - 2.3) / 1.1);
  const vec3 skin =
      mix(vec3(0.42, 0.2, 0.12), vec3(0.11, 0.05, 0.025), square(view.eye.pigmentation)) * (1.0 + 0.2 * blotch);
  vec3 lid = mix(vec3(0.33, 0.075, 0.05), skin, smoothstep(0.5, 1.4, lid_mm)) * (1.0 - 0.75 * lashes);
  const vec3 drape = mix(vec3(0.05, 0.13, 0.22), vec3(0.07, 0.17, 0.15), trait(5u)) * (1.0 + 0.8 * blotch);
  lid = mix(lid, drape, smoothstep(3.0, 5.0, lid_mm + 0.7 * blotch));
  colour =
      mix(colour * mix(0.35, 1.0, smoothstep(0.0, 2.0, -lid_mm)), lid, inside(-lid_mm - 0.3 * blotch, 0.4 + soft_mm));

  // Each blade is a loop of wire: the outline of a rounded box that hooks over the lid.
  const float wire_mm = abs(length(max(vec2(abs(p.x) - 4.2, 1.3 - lid_mm), 0.0)) - 1.3);
  const vec3 steel = vec3(0.3, 0.27, 0.23) * (0.2 + 2.5 * saturate(0.4 + 1.5 * blotch) * bell(wire_mm / 0.18));
  return mix(colour, steel, inside(wire_mm - 0.38, soft_mm));
}

vec3 with_ports(vec3 colour, vec2 p, float soft_mm) {
  UNROLL for (int port = 0; port < 3; ++port) {
    const float r_mm = distance(p, view.trocars_mm[port]);
    if (r_mm > 3.5 + soft_mm) continue;
    const float made = float(port) < view.ports_made ? 1.0 : 0.0;
    const vec3 hub =
        view.hub_colour * (0.55 + 0.8 * bell((r_mm - 0.7) / 0.22)) * mix(0.15, 1.0, smoothstep(0.22, 0.42, r_mm));
    colour = mix(colour * (1.0 - 0.45 * made * bell(r_mm / 1.35)), hub, made * inside(r_mm - 1.0, soft_mm));
  }
  if (view.infusion_attached <= 0.0) return colour;
  const vec2 along = normalize(view.trocars_mm[0]);
  const vec2 q = p - view.trocars_mm[0] - along * 7.0 * square(1.0 - view.infusion_attached);
  const float out_mm = dot(q, along);
  const float off_mm = length(vec2(min(out_mm, 0.0), dot(q, vec2(-along.y, along.x)) - 0.035 * square(out_mm)));
  const vec3 tube = mix(out_mm < 2.2 ? vec3(0.45) : colour, vec3(0.42, 0.4, 0.36), 0.15 + 0.6 * square(off_mm / 0.65)) +
                    0.4 * bell(off_mm / 0.1);
  return mix(colour, tube, inside(off_mm - 0.65, soft_mm));
}

// The lamps of the microscope, mirrored in the cornea and, broken up, in the wet conjunctiva.
float compute_reflections(vec2 p, float soft_mm, float blotch) {
  if (length(p) > 6.3) {
    const float wet = noise(3.5 * p + 0.25 * view.lens.centre_mm.xy, view.eye.seed + 65u) + 1.1 * blotch;
    return 1.5 * smoothstep(1.0, 1.5, wet) * smoothstep(6.3, 7.0, length(p));
  }
  const vec2 mirrored = p - 0.12 * view.lens.centre_mm.xy - vec2(0.3, -0.5);
  return 3.0 * (inside(length(vec2(abs(mirrored.x) - 0.42, mirrored.y)) - 0.17, soft_mm) +
                inside(length(mirrored - vec2(0, 0.85)) - 0.26, soft_mm));
}

Shaded shade_outer_eye(vec3 ray, bool has_shadow) {
  const float range_mm = compute_outer_range_mm(view.lens.centre_mm, ray, view.eye.radius_mm);
  const vec3 point_mm = view.lens.centre_mm + range_mm * ray;
  const vec2 p = point_mm.xy;
  const float soft_mm =
      max(view.softness_px, 1.3) / magnification(view.lens, range_mm) + 0.05 * abs(range_mm - view.focus_mm);
  const float blotch = rough_noise(0.4 * p, view.eye.seed + 63u);
  const float lid_mm = get_lid_distance_mm(p);
  vec3 colour = vec3(0);
  if (lid_mm < 0.7 + soft_mm) colour = globe(p, soft_mm, blotch) + compute_reflections(p, soft_mm, blotch);
  colour = with_ports(with_lids(colour, p, lid_mm, soft_mm, blotch), p, soft_mm);
  const float spot = 0.05 + 0.95 * (1.0 - smoothstep(7.0, 19.0, distance(p, view.lens.centre_mm.xy)));
  if (has_shadow) colour *= 1.0 - 0.55 * sample_shadow(point_mm);
  return Shaded(colour * spot, vec3(0.6, 0.5, 0.43), spot);
}
