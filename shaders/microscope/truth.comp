// The class and the depth of what each microscope pixel shows.
#version 460
#include "eye/maps.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 1) const bool kHasDepth = false;
#include "layer_pass.glsl"
#include "outer_range.glsl"

const float kInitialHeightMm = 0.35;

// The id sample with the lowest class. A tool claims every pixel that it touches, so that thin jaws survive.
uint take_mesh_sample(ivec2 pixel) {
  uint chosen = 0u;
  for (int i = 0; i < kSamplesPerSide * kSamplesPerSide; ++i) {
    const ivec2 position = pixel * kSamplesPerSide + ivec2(i % kSamplesPerSide, i / kSamplesPerSide);
    const uint word = take_word(pass.samples, get_sample_index(position));
    if (word != 0u && (chosen == 0u || (word & 255u) < (chosen & 255u))) chosen = word;
  }
  return chosen;
}

vec2 intersect_chart_mm(vec3 ray, float height_mm) {
  const float range_mm = sphere_exit_mm(view.eye.radius_mm - height_mm, view.lens.centre_mm, ray);
  return chart_from_eye(view.eye.radius_mm, view.lens.centre_mm + range_mm * ray);
}

// Where a ray meets the retina, by the baked height map and the large deformations. The rays are steep, so this is
// exact to a fraction of a pixel, at far less cost than `surface_distance_mm`, which only depth needs.
vec2 find_fundus_chart_mm(vec3 ray) {
  const vec2 chart_mm = intersect_chart_mm(ray, kInitialHeightMm);
  const vec2 texel = vec2(view.maps.fundus.size) * map_from_chart(chart_mm);
  return intersect_chart_mm(ray, sample_level(view.maps.fundus, kReliefImage, 0, texel).z +
                                     bump_mm(view.deformation.bleb, chart_mm) +
                                     bump_mm(view.deformation.indent, chart_mm));
}

uint classify_fundus(vec2 chart_mm) {
  const vec4 blood_mm = sample_blood_mm(view.maps, map_from_chart(chart_mm));
  if (max(blood_mm.r, blood_mm.g) > 0.025) return kClassVessel;
  if (sample_sheets(view.sheet_map, chart_mm).x > 0.5 && membrane_cover(view.eye, chart_mm) > 0.0)
    return kClassMembrane;
  return disc_radii_from(view.eye, chart_mm) < 1.0 ? kClassDisc : kClassRetina;
}

void main() {
  const ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  const ivec2 size = ivec2(view.size_px);
  if (any(greaterThanEqual(pixel, size))) return;
  const vec3 ray = ray_of(view.lens, vec2(pixel));
  const uint mesh = take_mesh_sample(pixel);
  uint mask_class = mesh & 255u;
  float range_mm = float(kMaxIdNearness - (mesh >> 8u & kMaxIdNearness)) / kIdUnitsPerMm;
  if (distance(vec2(pixel), view.lens.principal_px) > view.aperture_px + 1.0) {
    mask_class = kClassBackground;
    range_mm = 0.0;
  } else if (mesh == 0u && view.outside != 0u) {
    mask_class = kClassOuterEye;
    range_mm = compute_outer_range_mm(view.lens.centre_mm, ray, view.eye.radius_mm);
  } else if (mesh == 0u) {
    if (kHasDepth) range_mm = surface_distance_mm(view.eye, view.deformation, view.lens.centre_mm, ray, false);
    mask_class = classify_fundus(find_fundus_chart_mm(ray));
  }
  const int index = (view_index * size.y + pixel.y) * size.x + pixel.x;
  if (!is_null(pass.mask_output)) Bytes(pass.mask_output).at[index] = uint8_t(mask_class);
  if (!kHasDepth) return;
  const uint depth = min(uint(1000.0 * range_mm / kDepthUmPerUnit + 0.5), 0xffffu);
  Bytes(pass.depth_output).at[2 * index] = uint8_t(depth);
  Bytes(pass.depth_output).at[2 * index + 1] = uint8_t(depth >> 8u);
}
