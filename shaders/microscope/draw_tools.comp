// Lights the metal, and draws the nearest tool into each sample.
#version 460
#include "rasterize.glsl"
#include "lighting.glsl"

// First column: the mirrored glow of the retina, diffuse lamp light, nearness and visibility. Second column: the
// highlight's distance from the mirror angle, its strength, and the position along the shaft.
Varyings shade_vertex(MeshInstance tool, PosedVertex vertex) {
  const vec3 normal = get_facing_normal(vertex);
  const vec3 to_camera = get_direction_to_camera(vertex);
  const vec3 from_lamp_mm = vertex.position_mm - view.light.centre_mm;
  const vec3 to_lamp = -normalize(from_lamp_mm + 1e-4);
  const float light = tool.mask_class == kClassLightPipe ? 0.0 : min(compute_irradiance(from_lamp_mm), 2.5);

  // The lit patch of retina fills less of a mirror's view as the shaft rises.
  const float downwards = smoothstep(-0.1, 1.0, dot(reflect(-to_camera, normal), -to_camera));
  const float height_mm = view.outside != 0u ? 0.0 : max(view.eye.radius_mm - length(vertex.position_mm), 0.0);
  const float glow = mix(1.05, 0.3, abs(2.0 * downwards - 0.5) / 1.5) / (1.0 + square(height_mm / 3.6));
  const float nearness = 0.5 + (view.focus_mm - distance(vertex.position_mm, view.lens.centre_mm)) / kToolDepthRangeMm;

  // The shaft is ground round its axis, so its highlight is narrow across it and long along it.
  const vec3 halfway = normalize(to_lamp + to_camera);
  const float max_alignment = length(cross(halfway, tool.pose.eye_from_tool[2])) + 1e-3;
  return Varyings(view.reflectance * glow, view.reflectance * 0.012 * light * max(dot(normal, to_lamp), 0.0), nearness,
                  vertex.attributes.x, abs(1.0 - dot(normal, halfway) / max_alignment) / square(view.roughness),
                  view.reflectance * light * max_alignment, vertex.attributes.y, 0);
}

// Within 0.06 of the sine.
float approximate_sin(float radians) {
  const float turn = fract(radians / (2.0 * kPi) + 0.5) - 0.5;
  return 8.0 * turn * (1.0 - 2.0 * abs(turn));
}

void write_sample(MeshInstance tool, int sample_index, Varyings varyings) {
  // The grain of the metal breaks the highlight into a streak of glints.
  const float along_mm = varyings[1].z;
  const float grain = 0.5 + 0.25 * approximate_sin(3.1 * along_mm) +
                      0.22 * approximate_sin(17.0 * along_mm + 3.0 * approximate_sin(7.3 * along_mm));
  const float glint = 0.45 * varyings[1].y * square(max(1.0 - 0.8 * varyings[1].x, 0.0)) * (0.15 + 1.5 * square(grain));
  const vec4 fields = vec4(varyings[0].x, varyings[0].y + glint, varyings[0].z, (varyings[0].w - 0.4) / 0.6);
  const uvec4 bits = uvec4(round_to_int(clamp(fields, vec4(0, 0, 1e-3, 0), vec4(1)) * vec4(255, 255, kMaxNearness, 3)));
  merge_by_maximum(sample_index, bits.x | bits.y << 8u | bits.w << 16u | bits.z << 18u);
}

void main() {
  UNROLL for (uint tool = 0u; tool < kToolInstances; ++tool)
    draw_instance(tool, view.lens, get_field_bounds_px(), true);
}
