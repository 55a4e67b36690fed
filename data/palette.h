#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace vitreo {

/// The colour of phase number `index` in previews and reports, as 0xRRGGBB. Readers with colour blindness can tell
/// the first eight apart.
constexpr uint32_t phase_colour(size_t index) {
  constexpr std::array<uint32_t, 8> kOkabeIto = {0xE69F00, 0x56B4E9, 0x009E73, 0xCC79A7,
                                                 0x0072B2, 0xD55E00, 0xF0E442, 0x999999};
  return kOkabeIto.at(index % kOkabeIto.size());
}

}  // namespace vitreo
