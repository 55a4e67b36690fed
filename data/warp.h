#pragma once

#include <array>
#include <cstdint>

#include "data/sequence.h"

namespace vitreo {

/// What is sampled outside an image.
enum class BorderMode : uint8_t { zeros, reflection };

/// Resamples an image of bytes bilinearly, and then blurs it if `blur_sigma_px` is above 0. With m for
/// `input_from_output`, the output pixel (x, y) samples the input at (m[0] x + m[1] y + m[2], m[3] x + m[4] y + m[5]).
void warp_and_blur(const uint8_t* input, ImageShape shape, const std::array<float, 6>& input_from_output,
                   BorderMode border, float blur_sigma_px, uint8_t* output);

}  // namespace vitreo
