#pragma once

#include <torch/types.h>

#include "trainer/trainer.h"

// B-scans of any size and spacing. Scans are bytes as [frame, scan, row, column].
namespace vitreo {

using torch::Tensor;

/// Averages intensities, as a device with larger pixels does, so a thin instrument stays bright. `range_db` is the span
/// of the grey scale; with 0, grey levels are averaged.
Tensor resample_scans(const Tensor& scans, Size size, float range_db);

/// The size to which a whole scan is resampled, so that its `window` has `window_px`.
Size get_resampled_size(const ScanWindow& window, Size window_px);

/// Crops or pads such scans to `window_px`: about the middle column, and so that the retina keeps its relative depth.
Tensor crop_scans(const Tensor& scans, Size window_px);

/// Gives `fraction` of the frames the look of another device: less speckle, as after shrinking a finer scan; the
/// resolution and speckle of a coarser one; or a narrower and shallower extent, padded as by `crop_scans`. `targets`
/// are those of the same frames, and `first_slot` is the index of the first in the whole batch.
Tensor vary_scan_geometry(const Tensor& scans, const Tensor& targets, int64_t first_slot, float fraction,
                          float range_db, Key key);

}  // namespace vitreo
