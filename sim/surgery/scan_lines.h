#pragma once

#include <array>

#include "data/sequence.h"

namespace vitreo {

/// From a frame's labels, the ends of `oct_along` and then of `oct_across` in the microscope's picture, as x and y.
/// Empty where there are no scans.
std::vector<float> scan_lines_px(const Sequence& sequence, size_t frame);

/// From a frame's labels, x and y in the microscope image of the point 2 mm up the instrument's shaft from its tip.
std::array<float, 2> project_shaft_px(const Sequence& sequence, size_t frame);

}  // namespace vitreo
