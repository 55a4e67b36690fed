#pragma once

#include <opencv2/core.hpp>

#include "core/files.h"
#include "data/video/sampling.h"

namespace vitreo {

/// The layout that a file name states, as in "case01.3D.HSBS.mp4"; `automatic` if it states none.
StereoLayout parse_stereo_layout_in_name(const fs::path& path);

/// Adds `_half` or `_full` to a layout that lacks it, from the displayed size of a frame with both views.
StereoLayout resolve_stereo_layout(StereoLayout layout, cv::Size2d packed_size);

/// The displayed size of one view. `layout` is resolved.
cv::Size2d compute_view_size(StereoLayout layout, cv::Size2d packed_size);

/// The stored pixels of the first or second view. It is the whole frame unless the views are side by side or stacked.
cv::Rect locate_view(StereoLayout layout, cv::Size stored_size, bool is_second);

}  // namespace vitreo
