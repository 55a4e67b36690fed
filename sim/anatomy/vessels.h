#pragma once

#include <vector>

#include "sim/anatomy/eye.h"

namespace vitreo {

/// A point on a vessel, joined to the one upstream. Parents come before their children.
struct VesselNode {
  vec2 at_mm;
  int parent = -1;
  float radius_mm = 0;
};

using Vessels = std::vector<VesselNode>;

enum class Blood : uint8_t { artery, vein };

/// A tree in the chart that leaves the disc in four trunks. It spares the fovea and does not cross itself, and its
/// radii follow Murray's law.
Vessels grow_retinal_vessels(const Eye& eye, Blood blood);

/// The large vessels of the choroid, in the chart. They drain towards the four vortex veins.
Vessels grow_choroidal_vessels(const Eye& eye);

/// The vessels of the conjunctiva, seen from the front. They run in towards the limbus.
Vessels grow_conjunctival_vessels(const Eye& eye);

}  // namespace vitreo
