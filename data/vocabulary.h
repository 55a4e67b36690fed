#pragma once

#include "core/enum.h"

namespace vitreo {

VITREO_ENUM(Phase, anterior_preparation, posterior_preparation, membrane_identification, membrane_peeling,
            retina_stabilization)

VITREO_ENUM(Stream, microscope, oct_along, oct_across, microscope_mask, oct_along_mask, oct_across_mask, depth,
            microscope_right, oct_volume)

VITREO_ENUM(ImageFormat, jpg, png)

inline bool is_mask(Stream stream) { return name_of(stream).ends_with("_mask"); }

/// With an `oct_loss_db` of this much, the B-scans show next to nothing.
constexpr double kBlindingLossDb = 20;

/// The `distance` label is `distance_um` over this, clamped to 0..1.
constexpr double kDistanceScaleUm = 2000;

inline double scaled_distance(double distance_um) { return std::clamp(distance_um / kDistanceScaleUm, 0.0, 1.0); }

/// A `jaw_closure` above this counts as shut.
constexpr double kShutAbove = 0.85;

}  // namespace vitreo
