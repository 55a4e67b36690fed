#pragma once

#include <cstdint>

#include "trainer/data/image_transform.h"

namespace vitreo {

/// Applies the tints, haze and noise of `transform` to one image of interleaved channels, in place.
void apply_photometric(uint8_t* image, int64_t rows, int64_t columns, int64_t channels, const ImageTransform& transform,
                       const float* noise_table);

}  // namespace vitreo
