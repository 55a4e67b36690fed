// Images with mipmaps in plain buffers.
#ifndef VITREO_SHARED_PYRAMID_H
#define VITREO_SHARED_PYRAMID_H

#include "portable.h"

BEGIN_SHARED

#ifdef __cplusplus
/// A device address with the alignment of GLSL's uvec2.
struct Address {
  Address(uint64_t value = 0) : low(static_cast<uint>(value)), high(static_cast<uint>(value >> 32U)) {}
  uint low;
  uint high;
};
#else
#define Address uvec2
#endif

/// An array of RGBA8 images. Each holds its levels one after another, from the finest. `size` is a multiple of two to
/// the power of `coarsest_level`, and every level is at least 2 by 2 texels.
struct Pyramid {
  Address texels;
  ivec2 size;
  int coarsest_level;
};

/// The texel count of an image's levels below `level`.
SHARED int get_level_offset(ivec2 size, int level) {
  const uint area = uint(4 * size.x * size.y);
  return int((area - (area >> uint(2 * level))) * 0xaaaaaaabu);  // an exact division by 3, modulo 2^32
}

SHARED int get_texel_count(IN(Pyramid) pyramid) { return get_level_offset(pyramid.size, pyramid.coarsest_level + 1); }

struct DownsamplePass {
  Pyramid pyramid;
  int level;      // is made from the one before it
  uint rounding;  // added to the sum of four texels: 2 rounds to nearest, 3 keeps every non-zero texel non-zero
};

END_SHARED
#endif
