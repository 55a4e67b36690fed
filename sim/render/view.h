#pragma once

#include "shaders/shared/microscope_job.h"
#include "sim/render/frame.h"

namespace vitreo {

/// The widest blur of a tool, over the width of the image.
constexpr float kMaxBlurFraction = 1.0F / 26;

/// Describes one microscope image to the shaders, except for its sprites and the recorder's inputs. The shadow layer is
/// `shadow_px` square.
View make_view(const ResidentFrame& frame, Side eye, int shadow_px);

}  // namespace vitreo
