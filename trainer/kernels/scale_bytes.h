#pragma once

#include <cstdint>

namespace vitreo {

/// `frames` runs of `length` bytes to floats, each times its frame's next gain of `period`, over and over.
void scale_bytes(const uint8_t* bytes, int64_t frames, int64_t length, const float* gains, int64_t period,
                 float* values);

}  // namespace vitreo
