#pragma once

#include "sim/surgery/tissue/sheet.h"

// How a Sheet's particles are joined. Only its own source files need this.
namespace vitreo {

/// Direction d and direction d + 4 are opposite. Even directions run along the grid, odd ones across its cells.
constexpr std::array<ivec2, 8> kLinkSteps = {{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}};
constexpr float kUnreachedMm = 1e9F;

constexpr int linked_particle(int particle, int direction) {
  return particle + kLinkSteps[direction].x + kLinkSteps[direction].y * kSheetSide;
}

constexpr uint8_t link_bit(int direction) { return static_cast<uint8_t>(1U << static_cast<unsigned>(direction % 8)); }

/// Calls `visit(neighbour, direction)` for each unbroken link.
template <class Visit>
void Sheet::for_each_link(int particle, const Visit& visit) const {
  for (int direction = 0; direction < 8; ++direction) {
    if ((particles_[particle].links & link_bit(direction)) != 0) visit(linked_particle(particle, direction), direction);
  }
}

}  // namespace vitreo
