// What the shaders that draw and resolve a layer share.
#include "common/memory.glsl"
#include "shared/microscope_job.h"

layout(constant_id = 0) const int kSamplesPerSide = 1;  // of a pixel: 1, 2 or 4
layout(push_constant, scalar) uniform Constants { LayerPass pass; };

#define VIEWS pass.views
#include "view.glsl"

int get_sample_index(ivec2 position) {
  const ivec2 size = kSamplesPerSide * pass.layer.size;
  return (view_index * size.y + position.y) * size.x + position.x;
}

int get_block_index(ivec2 block) {
  const ivec2 block_counts = pass.layer.size / kBlockSide;
  return (view_index * block_counts.y + block.y) * block_counts.x + block.x;
}

// A tool sample holds from its high bits: 14 of nearness to the camera, 2 of visibility, 8 of lamp light and 8 of the
// retina's glow. The nearness spans this range about the focus.
const float kToolDepthRangeMm = 64.0;
const float kMaxNearness = 16383.0;

// An id sample holds from its high bits: 1 that is set for a tool, since a translucent flap never hides one, 23 of
// nearness and 8 of class.
const float kIdUnitsPerMm = 8192.0;
const uint kMaxIdNearness = 0x7fffffu;
