// The microscope's image, as packed RGB. Each invocation shades one block of pixels.
#version 460
#include "common/rgb_strips.glsl"
#include "eye/maps.glsl"
#include "shared/microscope_job.h"

layout(local_size_x = kGroupWidth, local_size_y = kGroupHeight) in;
layout(constant_id = 1) const bool kIsOutside = false;  // views from the other side are left alone
layout(push_constant, scalar) uniform Constants { ShadePass pass; };
#define VIEWS pass.views

#include "common/fast_math.glsl"
#include "view.glsl"

struct Shaded {
  vec3 colour;
  vec3 glow;  // of the surroundings, for metal to mirror
  float light;
};

// Beer and Lambert's law.
vec3 transmit(vec3 absorbance) { return fast_exp(vec4(-absorbance, 0)).rgb; }

#include "camera.glsl"
#include "layers.glsl"
#include "lighting.glsl"
// These use the layers and the lighting.
#include "fundus.glsl"
#include "outer_eye.glsl"

const float kBlockCentre = 0.5 * float(kBlockSide - 1);

// Outside the aperture only the sensor's noise varies from pixel to pixel.
void shade_surround(ivec2 first) {
  mat4x3 ring;
  UNROLL for (int i = 0; i < 4; ++i)
    ring[i] = compute_ring(get_field_position(vec2(first + kBlockSide * ivec2(i & 1, i >> 1))));
  const Colours corners = apply_tone_curve(transpose(ring));
  for (int y = 0; y < kBlockSide; ++y) {
    Colours colours;
    UNROLL for (int channel = 0; channel < 3; ++channel) {
      const vec2 ends = mix(corners[channel].xy, corners[channel].zw, float(y) / float(kBlockSide));
      colours[channel] = ends.x + (ends.y - ends.x) * vec4(0, 1, 2, 3) / float(kBlockSide);
    }
    store_strip(pass.rgb_output, ivec2(view.size_px), first + ivec2(0, y), digitize(colours, first + ivec2(0, y)));
  }
}

vec3 add_tools(Shaded scene, vec2 pixel, vec4 translucent) {
  const vec4 tools = sample_tools(pixel);
  const vec3 colour =
      scene.colour * (1.0 - tools.a) + tools.r * scene.glow + (2.0 * tools.g + 0.5 * tools.b) * vec3(1.0, 1.0, 0.55);
  // Some of the dye, and of the clump in the jaws, lies in front of the tools.
  return mix(colour, scene.colour, min(0.5 * translucent.a + 0.2 * translucent.r, 0.3));
}

void shade_field(ivec2 first) {
  const vec2 centre = vec2(first) + kBlockCentre;
  const bool has_tools = is_layer_near(pass.tool_layer, centre + 0.5, 2);
  const bool has_translucent = !kIsOutside && is_layer_near(pass.translucent_layer, centre + 0.5, 2);
  const vec3 centre_ray = ray_of(view.lens, centre);
  SmoothTerms corners[4];
  bool has_deformation = false;
  vec3 centre_mm;
  if (kIsOutside) {
    centre_mm =
        view.lens.centre_mm + centre_ray * compute_outer_range_mm(view.lens.centre_mm, centre_ray, view.eye.radius_mm);
  } else {
    UNROLL for (int i = 0; i < 4; ++i)
      corners[i] = compute_smooth_terms(vec2(first + kBlockSide * ivec2(i & 1, i >> 1)));
    const SmoothTerms middle = mix_terms(corners[0], corners[3], 0.5);
    has_deformation = is_deformation_near(middle.position.xy, distance(corners[0].position.xy, corners[3].position.xy));
    const float lifted_mm =
        bump_mm(view.deformation.bleb, middle.position.xy) + bump_mm(view.deformation.indent, middle.position.xy);
    centre_mm = intersect_retina(centre_ray, sample_relief(middle).z + lifted_mm);
  }
  const bool has_shadow = is_shadow_near(centre_mm);

  for (int y = 0; y < kBlockSide; ++y) {
    const SmoothTerms left = mix_terms(corners[0], corners[2], float(y) / float(kBlockSide));
    const SmoothTerms right = mix_terms(corners[1], corners[3], float(y) / float(kBlockSide));
    mat4x3 row = mat4x3(0);
    [[dont_unroll]] for (int x = 0; x < kBlockSide; ++x) {
      const vec2 pixel = vec2(first + ivec2(x, y));
      Shaded scene = kIsOutside ? shade_outer_eye(ray_of(view.lens, pixel), has_shadow)
                                : shade_fundus(pixel, mix_terms(left, right, float(x) / float(kBlockSide)),
                                               has_deformation, has_shadow);
      vec4 translucent = vec4(0);
      if (has_translucent) {
        translucent = sample_translucent_layer(pixel);
        scene.colour = apply_translucent_layer(scene, translucent, pixel);
      }
      if (has_tools) scene.colour = add_tools(scene, pixel, translucent);
      row = mat4x3(row[1], row[2], row[3], apply_vignetting_and_haze(scene, pixel));
    }
    const ivec2 row_start = first + ivec2(0, y);
    const Colours colours = apply_tone_curve(apply_optics(transpose(row), vec2(row_start)));
    store_strip(pass.rgb_output, ivec2(view.size_px), row_start, digitize(colours, row_start));
  }
}

void main() {
  const ivec2 first = kBlockSide * ivec2(gl_GlobalInvocationID.xy);
  if (kIsOutside != (view.outside != 0u) || any(greaterThanEqual(vec2(first), view.size_px))) return;
  const float field_px = view.aperture_px * (1.0 + view.aperture_softness) + sqrt(2.0) * kBlockCentre;
  if (distance(vec2(first) + kBlockCentre, view.lens.principal_px) > field_px) {
    shade_surround(first);
  } else {
    shade_field(first);
  }
}
