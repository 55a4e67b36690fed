// Turns the samples of one block into levels 0 to 2 of a layer.
//
// The includer defines `resolve_pixel`.
#include "layer_pass.glsl"

layout(local_size_x = kGroupWidth, local_size_y = kGroupHeight) in;

// From 0 to 255.
vec4 resolve_pixel(ivec2 pixel, int index_in_block);

bool is_inside_layer() { return all(lessThan(ivec2(gl_GlobalInvocationID.xy) * kBlockSide, pass.layer.size)); }
bool take_block_flag() { return take_word(pass.block_flags, get_block_index(ivec2(gl_GlobalInvocationID.xy))) != 0u; }

void store_texel(int level, ivec2 texel, uint value) {
  const int row_start = get_image_offset(pass.layer, view_index, level) + texel.y * (pass.layer.size.x >> level);
  Words(pass.layer.texels).at[row_start + texel.x] = value;
}

// The layer must have been filled with zeros, since empty blocks are not written.
void resolve_block() {
  const ivec2 block = ivec2(gl_GlobalInvocationID.xy);
  vec4 block_sum = vec4(0);
  UNROLL for (int quad = 0; quad < 4; ++quad) {
    const ivec2 quad_position = 2 * block + ivec2(quad & 1, quad >> 1);
    vec4 quad_sum = vec4(0);
    UNROLL for (int i = 0; i < 4; ++i) {
      const ivec2 in_block = 2 * ivec2(quad & 1, quad >> 1) + ivec2(i & 1, i >> 1);
      const ivec2 pixel = kBlockSide * block + in_block;
      const vec4 value = min(resolve_pixel(pixel, kBlockSide * in_block.y + in_block.x), 255.0);
      store_texel(0, pixel, pack_bytes(value));
      quad_sum += value;
    }
    store_texel(1, quad_position, pack_bytes(quad_sum / 4.0));
    block_sum += quad_sum;
  }
  store_texel(2, block, pack_bytes(block_sum / 16.0));
}
