#pragma once

#include "trainer/data/targets.h"

// Random transforms are drawn on the host, where the targets move with them, and are applied to the pixels on the
// training device. Each frame's are keyed by its slot in the whole batch, so they do not depend on the number of ranks.
namespace vitreo {

/// Draws an ImageTransform for each row of `targets`, as [frame, parameter], and moves the keypoints in place. Half of
/// the frames are mirrored and all are shifted and scaled in brightness; `distorted_fraction` of them are also rotated,
/// tinted, blurred and made noisy.
Tensor draw_image_transforms(const Tensor& targets, int side_px, float distorted_fraction, Key key);

/// Likewise for both B-scans of each frame, as [frame, scan, parameter]. `stretched_fraction` of them get another width
/// and depth. With `corrupts`, half of the scans across the tool are mirrored, and a few pairs become blank, noise or
/// stripes, which their targets then state.
Tensor draw_scan_transforms(const Tensor& targets, Size scan_px, float stretched_fraction, bool corrupts, Key key);

/// Draws ImageTransforms that span how recorders frame and colour an operation: any zoom, offset, roll and tint.
Tensor draw_framing_transforms(int64_t frame_count, int side_px, Key key);

/// Draws one of SimCLR's views, as [frame, parameter]: a crop, perhaps mirrored, with other brightness, contrast and
/// saturation. Each run of `clip_frames` frames shares its parameters.
Tensor draw_view_transforms(int64_t frame_count, int64_t clip_frames, int side_px, Key key);

}  // namespace vitreo
