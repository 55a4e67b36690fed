// Converts the planes back to RGB, and upsamples chroma with a triangle filter. Each invocation takes 8 by 2 pixels.
#version 460
#include "recorder_pass.glsl"

// The 8 upsampled values of a chroma row from sample `first`, less 128: even pixels, then odd pixels.
mat2x4 upsample_row(int plane, ivec2 first) {
  const ivec2 last = (pass.size - 1) >> 1;
  const int index = get_plane_index(get_chroma_origin(plane) + ivec2(first.x, clamp(first.y, 0, last.y)));
  Words planes = Words(pass.planes);
  const vec4 middle = unpack_bytes(planes.at[index]);
  const float left = first.x > 0 ? unpack_bytes(planes.at[index - 1]).w : middle.x;
  const float right = first.x + 4 <= last.x ? unpack_bytes(planes.at[index + 1]).x : middle.w;
  return mat2x4(mix(middle, vec4(left, middle.xyz), 0.25), mix(middle, vec4(middle.yzw, right), 0.25)) - 128.0;
}

void main() {
  const ivec2 first = ivec2(gl_GlobalInvocationID.xy) * ivec2(8, 2);
  if (!is_compressed() || any(greaterThanEqual(first, pass.size))) return;
  mat2x4 chroma[2][2];  // [plane][row]
  UNROLL for (int plane = 0; plane < 2; ++plane) {
    const mat2x4 middle = 0.75 * upsample_row(plane, first >> 1);
    UNROLL for (int row = 0; row < 2; ++row)
      chroma[plane][row] = middle + 0.25 * upsample_row(plane, (first >> 1) + ivec2(0, 2 * row - 1));
  }
  UNROLL for (int part = 0; part < 4; ++part) {
    const ivec2 position = first + ivec2(4 * (part & 1), part >> 1);
    const vec4 luma = unpack_bytes(Words(pass.planes).at[get_plane_index(position)]);
    uvec4 strip;
    UNROLL for (int i = 0; i < 4; ++i) {
      const float blue = chroma[0][part >> 1][i & 1][2 * (part & 1) + i / 2];
      const float red = chroma[1][part >> 1][i & 1][2 * (part & 1) + i / 2];
      strip[i] = pack_bytes(vec4(luma[i] + vec3(1.402 * red, -0.344136 * blue - 0.714136 * red, 1.772 * blue), 0));
    }
    store_strip(pass.rgb, pass.size, position, strip);
  }
}
