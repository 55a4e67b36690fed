// Adds up the layers of the flap. A sample is two words: the sums of tissue and white light, then that of dye.
#version 460
#include "rasterize.glsl"
#include "lighting.glsl"

Varyings shade_vertex(MeshInstance flap, PosedVertex vertex) {
  const vec3 normal = get_facing_normal(vertex);
  const vec3 to_camera = get_direction_to_camera(vertex);
  const vec3 from_lamp_mm = vertex.position_mm - view.light.centre_mm;
  // A crease is seen edge on, through more of the sheet.
  const float path = 1.0 / max(dot(normal, to_camera), 0.3);
  const float glint = pow(max(dot(normal, normalize(to_camera - normalize(from_lamp_mm))), 1e-3), 90.0);
  const float white = 0.06 * min(compute_irradiance(from_lamp_mm), 2.0) * glint;
  return Varyings(255.0 * vec4(vertex.attributes.x * path, white, vertex.attributes.y * path, 0), vec4(0));
}

void write_sample(MeshInstance flap, int sample_index, Varyings varyings) {
  const uvec4 amounts = round_to_bytes(varyings[0]);
  atomicAdd(Words(pass.samples).at[2 * sample_index], amounts.x | amounts.y << 16u);
  atomicAdd(Words(pass.samples).at[2 * sample_index + 1], amounts.z);
}

void main() { draw_instance(kFlapInstance, view.lens, get_field_bounds_px(), true); }
