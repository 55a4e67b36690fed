// Draws the class and the range of the nearest tool or flap, for masks and depth.
#version 460
#include "rasterize.glsl"

Varyings shade_vertex(MeshInstance instance, PosedVertex vertex) {
  return Varyings(vec4(1.0 / (distance(vertex.position_mm, view.lens.centre_mm) + 1e-6)), vec4(0));
}

void write_sample(MeshInstance instance, int sample_index, Varyings varyings) {
  const uint nearness = kMaxIdNearness - uint(min(kIdUnitsPerMm / varyings[0].x, float(kMaxIdNearness)));
  merge_by_maximum(sample_index, uint(!is_flap(instance)) << 31u | nearness << 8u | instance.mask_class);
}

void main() {
  UNROLL for (uint i = 0u; i < kInstancesPerFrame; ++i)
    draw_instance(i, view.lens, vec4(0, 0, view.size_px), false);
}
