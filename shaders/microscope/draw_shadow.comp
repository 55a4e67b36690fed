// Draws the tools as the lamp sees them. A sample holds the greatest height over the retina, from 1 to 255.
#version 460
#include "rasterize.glsl"

Varyings shade_vertex(MeshInstance tool, PosedVertex vertex) {
  return Varyings(vec4(1.0 / (distance(vertex.position_mm, view.light.centre_mm) + 1e-3)), vec4(0));
}

void write_sample(MeshInstance tool, int sample_index, Varyings varyings) {
  const float height_mm = view.throw_mm - 1.0 / varyings[0].x;
  const uint height = round_to_bytes(vec4(255.0 * (0.5 + height_mm / kShadowRangeMm))).x;
  merge_by_maximum(sample_index, max(height, 1u));
}

void main() {
  UNROLL for (uint tool = 0u; tool < kToolInstances; ++tool) {
    // The light pipe holds the lamp, and casts no shadow.
    if (get_instance(pass.meshes, gl_WorkGroupID.z, tool).mask_class != kClassLightPipe)
      draw_instance(tool, view.light, vec4(0, 0, pass.layer.size), true);
  }
}
