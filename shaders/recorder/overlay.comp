// Composites logos and captions over the image. Each invocation takes four pixels of a row.
#version 460
#include "recorder_pass.glsl"

void main() {
  const ivec2 first = ivec2(gl_GlobalInvocationID.xy) * ivec2(4, 1);
  if (is_null(view.overlay) || any(greaterThanEqual(first, pass.size))) return;
  uvec4 strip = load_strip(pass.rgb, pass.size, first);
  UNROLL for (int i = 0; i < 4; ++i) {
    const vec4 overlay =
        unpack_bytes(ConstWords(view.overlay).at[first.y * pass.size.x + min(first.x + i, pass.size.x - 1)]);
    strip[i] = pack_bytes(vec4(overlay.rgb + (1.0 - overlay.a / 255.0) * unpack_bytes(strip[i]).rgb, 0));
  }
  store_strip(pass.rgb, pass.size, first, strip);
}
