// Makes one level of a pyramid with a box filter. The z of a workgroup is its image.
#version 460
#include "sampling.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant, scalar) uniform Constants { DownsamplePass pass; };

void main() {
  const ivec3 id = ivec3(gl_GlobalInvocationID);
  const ivec2 size = pass.pyramid.size >> pass.level;
  if (any(greaterThanEqual(id.xy, size))) return;
  Words texels = Words(pass.pyramid.texels);
  const int source = get_image_offset(pass.pyramid, id.z, pass.level - 1) + 4 * id.y * size.x + 2 * id.x;
  // Two channels in each word, with 16 bits for each sum.
  uvec2 sums = uvec2(pass.rounding * 0x10001u);
  UNROLL for (int i = 0; i < 4; ++i) {
    const uint texel = texels.at[source + (i & 1) + (i & 2) * size.x];
    sums += uvec2(texel, texel >> 8u) & 0xff00ffu;
  }
  sums = sums >> 2u & 0xff00ffu;
  texels.at[get_image_offset(pass.pyramid, id.z, pass.level) + id.y * size.x + id.x] = sums.x | sums.y << 8u;
}
