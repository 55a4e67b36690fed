// The shadow layer holds the tool's height in its first channel, and coverage in its last.
#version 460
#include "resolve.glsl"

vec4 resolve_pixel(ivec2 pixel, int index_in_block) {
  const int height = int(take_word(pass.samples, get_sample_index(pixel)));
  return vec4(height, 0, 0, height > 0 ? 255 : 0);
}

void main() {
  if (is_inside_layer() && take_block_flag()) resolve_block();
}
