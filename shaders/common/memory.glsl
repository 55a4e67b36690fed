// Typed views of device addresses. Nothing checks their bounds, so every index that comes from a float is clamped.
#ifndef VITREO_COMMON_MEMORY_GLSL
#define VITREO_COMMON_MEMORY_GLSL
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_8bit_storage : require
#include "shared/pyramid.h"

// Writable arrays are not `restrict`, because shaders reach one word through several references.
#define DECLARE_ARRAY(Name, qualifiers, Type, alignment) \
  layout(buffer_reference, scalar, buffer_reference_align = alignment) qualifiers buffer Name { Type at[]; }

DECLARE_ARRAY(ConstWords, restrict readonly, uint, 4);
DECLARE_ARRAY(Words, , uint, 4);
DECLARE_ARRAY(Bytes, , uint8_t, 1);

bool is_null(Address address) { return address == Address(0); }

// Reads a word and zeroes it, which leaves scratch memory ready for the next submission.
uint take_word(Address address, int index) {
  const uint word = Words(address).at[index];
  Words(address).at[index] = 0u;
  return word;
}

// From 0 to 255.
vec4 unpack_bytes(uint word) { return vec4(ivec4(uvec4(word, word >> 8u, word >> 16u, word >> 24u) & 255u)); }

// Rounds and clamps to 0..255.
uvec4 round_to_bytes(vec4 values) { return uvec4(round_to_int(clamp(values, 0.0, 255.0))) & 255u; }

uint join_bytes(uvec4 bytes) { return bytes.x | bytes.y << 8u | bytes.z << 16u | bytes.w << 24u; }
uint pack_bytes(vec4 values) { return join_bytes(round_to_bytes(values)); }

#endif
