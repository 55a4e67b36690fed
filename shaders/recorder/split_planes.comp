// Converts RGB to JFIF's YCbCr with 4:2:0 subsampling. Each invocation takes 8 by 2 pixels.
#version 460
#include "recorder_pass.glsl"

void main() {
  const ivec2 first = ivec2(gl_GlobalInvocationID.xy) * ivec2(8, 2);
  if (!is_compressed() || any(greaterThanEqual(first, pass.padded_size))) return;
  mat4x3 quad_sums = mat4x3(0);
  UNROLL for (int part = 0; part < 4; ++part) {
    const ivec2 position = first + ivec2(4 * (part & 1), part >> 1);
    const uvec4 strip = load_strip(pass.rgb, pass.size, position);
    vec4 luma;
    UNROLL for (int i = 0; i < 4; ++i) {
      const vec3 colour = unpack_bytes(strip[i]).rgb;
      luma[i] = dot(colour, vec3(0.299, 0.587, 0.114));
      quad_sums[2 * (part & 1) + i / 2] += colour;
    }
    Words(pass.planes).at[get_plane_index(position)] = pack_bytes(luma);
  }
  const vec3 chroma_weights[2] = {vec3(-0.168736, -0.331264, 0.5), vec3(0.5, -0.418688, -0.081312)};
  UNROLL for (int plane = 0; plane < 2; ++plane) {
    Words(pass.planes).at[get_plane_index(get_chroma_origin(plane) + (first >> 1))] =
        pack_bytes(128.0 + 0.25 * chroma_weights[plane] * quad_sums);
  }
}
