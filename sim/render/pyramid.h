#pragma once

#include "shaders/shared/pyramid.h"
#include "sim/gpu/command_list.h"

namespace vitreo {

/// The layout of images of at least `size`, without an address.
inline Pyramid make_pyramid_layout(ivec2 size, int coarsest_level) {
  const int multiple = 1 << coarsest_level;
  return {{}, max((size + multiple - 1) / multiple, 2) * multiple, coarsest_level};
}

inline size_t get_pyramid_bytes(const Pyramid& pyramid, size_t image_count) {
  return image_count * get_texel_count(pyramid) * sizeof(uint32_t);
}

enum class MipmapRounding : uint8_t { nearest = 2, up = 3 };

/// Makes the levels from `first_level` on.
inline void generate_mipmaps(gpu::CommandList& commands, const Pyramid& pyramid, size_t image_count, int first_level,
                             MipmapRounding rounding) {
  for (int level = first_level; level <= pyramid.coarsest_level; ++level) {
    commands.dispatch(
        {"common/downsample.comp"},
        {gpu::divide_up(pyramid.size.x >> level, 8), gpu::divide_up(pyramid.size.y >> level, 8), image_count},
        DownsamplePass{pyramid, level, std::to_underlying(rounding)});
  }
}

}  // namespace vitreo
