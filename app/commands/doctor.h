#pragma once

#include <ostream>

namespace vitreo {

/// Describes the devices for training and rendering, and renders a frame. Throws what `generate` would.
void examine_machine(std::ostream& out);

}  // namespace vitreo
