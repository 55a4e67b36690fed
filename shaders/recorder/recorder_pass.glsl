// What the recorder's shaders share. The z of a workgroup is its view.
#include "common/rgb_strips.glsl"
#include "shared/microscope_job.h"

layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant, scalar) uniform Constants { RecorderPass pass; };
#define VIEWS pass.views
#include "microscope/view.glsl"

bool is_compressed() { return view.jpeg_quality < 100u; }

// The index of the word that holds four samples of the stacked planes, from `position`.
int get_plane_index(ivec2 position) {
  return (view_index * (3 * pass.padded_size.y / 2) + position.y) * (pass.padded_size.x / 4) + (position.x >> 2);
}

// Plane 0 is Cb, and 1 is Cr.
ivec2 get_chroma_origin(int plane) { return ivec2(plane * pass.padded_size.x / 2, pass.padded_size.y); }
