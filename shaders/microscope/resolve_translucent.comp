// The translucent layer is the sum of the flap's samples and the sprites: tissue, white light, blood and dye.
#version 460
#include "resolve.glsl"

DECLARE_ARRAY(Sprites, restrict readonly, Sprite, 4);

vec4 sprite_sums[kBlockSide * kBlockSide];

// A bit for each of up to 32 sprites from `first` that reaches the block.
uint find_sprites(uint first, vec2 block_centre) {
  uint bits = 0u;
  for (uint i = first; i < min(first + 32u, view.sprite_count); ++i) {
    const vec2 offset_px = block_centre - Sprites(view.sprites).at[i].centre_px;
    bits |= uint(dot(offset_px, offset_px) < square(Sprites(view.sprites).at[i].radius_px + 2.2)) << i - first;
  }
  return bits;
}

void add_sprite(Sprite sprite, vec2 first_pixel) {
  UNROLL for (int i = 0; i < kBlockSide * kBlockSide; ++i) {
    const vec2 offset_px = first_pixel - sprite.centre_px + vec2(i % kBlockSide, i / kBlockSide);
    const float r2 = min(square(dot(offset_px, sprite.first_axis)) + square(dot(offset_px, sprite.second_axis)), 1.0);
    sprite_sums[i] += sprite.amounts * ((1.0 - r2) * mix(1.0 - r2, 9.0 * r2 * r2 * r2, sprite.hollowness));
  }
}

vec4 resolve_pixel(ivec2 pixel, int index_in_block) {
  const int index = 2 * get_sample_index(pixel);
  const uint tissue_and_white = take_word(pass.samples, index);
  const ivec4 flap = ivec4(tissue_and_white & 0xffffu, tissue_and_white >> 16u, 0, take_word(pass.samples, index + 1));
  return vec4(flap) + 255.0 * sprite_sums[index_in_block];
}

void main() {
  if (!is_inside_layer()) return;
  const vec2 first_pixel = vec2(ivec2(gl_GlobalInvocationID.xy) * kBlockSide);
  const bool has_flap = take_block_flag();
  const float field_px = view.aperture_px * (1.0 + view.aperture_softness) + 2.0 * float(kBlockSide);
  if (!has_flap && distance(first_pixel, view.lens.principal_px) > field_px) return;
  uint first = 0u;
  uint bits = 0u;
  for (; bits == 0u && first < view.sprite_count; first += 32u) bits = find_sprites(first, first_pixel + 1.5);
  if (bits == 0u && !has_flap) return;

  UNROLL for (int i = 0; i < kBlockSide * kBlockSide; ++i)
    sprite_sums[i] = vec4(0);
  while (bits != 0u) {
    add_sprite(Sprites(view.sprites).at[first - 32u + uint(findLSB(bits))], first_pixel);
    for (bits &= bits - 1u; bits == 0u && first < view.sprite_count; first += 32u)
      bits = find_sprites(first, first_pixel + 1.5);
  }
  resolve_block();
}
