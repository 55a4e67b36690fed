// Filtered reads of RGBA8 images in buffers. Positions are in texels, with the origin at the image's corner.
#ifndef VITREO_COMMON_SAMPLING_GLSL
#define VITREO_COMMON_SAMPLING_GLSL
#include "memory.glsl"

// Each channel times its place value, which saves the shifts.
vec4 split_channels(uint texel) { return vec4(ivec4(uvec4(texel & uvec3(0xffu, 0xff00u, 0xff0000u), texel >> 24u))); }

// Bilinear, with clamped edges; from 0 to 1. The image starts at texel `offset`.
vec4 sample_image(Address texels, int offset, ivec2 size, vec2 position) {
  const ivec2 corner = clamp(floor_to_int(position - 0.5), ivec2(0), size - 2);
  const vec2 w = clamp(position - 0.5 - vec2(corner), 0.0, 1.0);
  const int index = offset + corner.y * size.x + corner.x;
  ConstWords image = ConstWords(texels);
  const vec4 sum = (1.0 - w.x) * (1.0 - w.y) * split_channels(image.at[index]) +
                   w.x * (1.0 - w.y) * split_channels(image.at[index + 1]) +
                   (1.0 - w.x) * w.y * split_channels(image.at[index + size.x]) +
                   w.x * w.y * split_channels(image.at[index + size.x + 1]);
  return sum * (1.0 / (255.0 * vec4(1, 0x100, 0x10000, 1)));
}

int get_image_offset(Pyramid pyramid, int image, int level) {
  return image * get_texel_count(pyramid) + get_level_offset(pyramid.size, level);
}

// 2 to the power of -level.
float get_level_scale(int level) { return intBitsToFloat((127 - level) << 23); }

// `position` is in texels of level 0.
vec4 sample_level(Pyramid pyramid, int image, int level, vec2 position) {
  return sample_image(pyramid.texels, get_image_offset(pyramid, image, level), pyramid.size >> level,
                      position * get_level_scale(level));
}

#endif
