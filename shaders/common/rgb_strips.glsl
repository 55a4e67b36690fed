// Reads and writes packed RGB images four pixels at a time. In a strip, each pixel is the low three bytes of a word.
#include "memory.glsl"

// Whether the width is a multiple of 4, so that a strip is three aligned words.
layout(constant_id = 0) const bool kIsWordAligned = false;

// `first.x` is a multiple of 4. Pixels outside the image are dropped.
void store_strip(Address images, ivec2 size, ivec2 first, uvec4 strip) {
  if (any(greaterThanEqual(first, size))) return;
  const int pixel = (int(gl_WorkGroupID.z) * size.y + first.y) * size.x + first.x;
  if (kIsWordAligned) {
    const uvec3 words = strip.xyz >> uvec3(0, 8, 16) | strip.yzw << uvec3(24, 16, 8);
    UNROLL for (int i = 0; i < 3; ++i)
      Words(images).at[3 * (pixel >> 2) + i] = words[i];
    return;
  }
  UNROLL for (int i = 0; i < 12; ++i) {
    if (first.x + i / 3 < size.x) Bytes(images).at[3 * pixel + i] = uint8_t(strip[i / 3] >> 8 * (i % 3));
  }
}

// Beyond the image, it repeats the last row and the last pixel or strip. The high bytes are undefined.
uvec4 load_strip(Address images, ivec2 size, ivec2 first) {
  const int row_start = (int(gl_WorkGroupID.z) * size.y + min(first.y, size.y - 1)) * size.x;
  if (kIsWordAligned) {
    const int word = 3 * ((row_start + min(first.x, size.x - 4)) >> 2);
    const uvec3 words = uvec3(Words(images).at[word], Words(images).at[word + 1], Words(images).at[word + 2]);
    return uvec4(words << uvec3(0, 8, 16), 0) | uvec4(0, words >> uvec3(24, 16, 8));
  }
  uvec4 strip = uvec4(0);
  UNROLL for (int i = 0; i < 12; ++i)
    strip[i / 3] |= uint(Bytes(images).at[3 * (row_start + min(first.x + i / 3, size.x - 1)) + i % 3]) << 8 * (i % 3);
  return strip;
}
