#include "trainer/kernels/scale_bytes.h"

#include <algorithm>
#include <vector>

namespace vitreo {

void scale_bytes(const uint8_t* bytes, int64_t frames, int64_t length, const float* gains, int64_t period,
                 float* values) {
  const int64_t stretch = 256 * period;
#pragma omp parallel for
  for (int64_t frame = 0; frame < frames; ++frame) {
    std::vector<float> repeated(stretch);
    for (int64_t i = 0; i < stretch; i += period) std::copy_n(gains + frame * period, period, &repeated[i]);
    for (int64_t at = frame * length, end = at + length; at < end; at += stretch) {
      std::transform(bytes + at, bytes + std::min(at + stretch, end), repeated.data(), values + at,
                     [](uint8_t byte, float gain) { return static_cast<float>(byte) * gain; });
    }
  }
}

}  // namespace vitreo
