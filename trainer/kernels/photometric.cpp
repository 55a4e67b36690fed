#include "trainer/kernels/photometric.h"

#include <algorithm>
#include <vector>

namespace vitreo {

void apply_photometric(uint8_t* image, int64_t rows, int64_t columns, int64_t channels, const ImageTransform& transform,
                       const float* noise_table) {
  const float haze = transform.haze_grey;
  const float amplitude = transform.noise_amplitude_grey;
  if (transform.tints == ImageTransform().tints && haze == 0 && amplitude == 0) return;
  const int64_t row_length = columns * channels;
  const auto offset = static_cast<int64_t>(transform.noise_offset);
  const auto run_length = static_cast<int64_t>(transform.noise_run_length);
  std::vector<float> tints(row_length);
  std::vector<float> noise(row_length);
  for (int64_t i = 0; i < row_length; ++i) tints[i] = transform.tints.at(i % channels);
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t i = 0, index = row * row_length; amplitude != 0 && i < row_length; ++i, ++index)
      noise[i] = noise_table[(offset + (run_length == 1 ? index : index / run_length)) & (kNoiseTableSize - 1)];
    uint8_t* __restrict bytes = image + row * row_length;
    for (int64_t i = 0; i < row_length; ++i) {
      const float value = static_cast<float>(bytes[i]) * tints[i] + haze + amplitude * noise[i] + 0.5F;
      bytes[i] = static_cast<uint8_t>(std::clamp(static_cast<int>(value), 0, 255));
    }
  }
}

}  // namespace vitreo
