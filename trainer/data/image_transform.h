#pragma once

#include <array>

namespace vitreo {

/// One image's augmentation, whose steps apply in the order of the fields. The default changes nothing. All fields are
/// floats, so that a batch of these is a tensor.
struct ImageTransform {
  /// The output pixel (x, y) samples the input at (m[0] x + m[1] y + m[2], m[3] x + m[4] y + m[5]).
  std::array<float, 6> input_from_output = {1, 0, 0, 0, 1, 0};
  float blur_sigma_px = 0;
  std::array<float, 3> tints = {1, 1, 1};
  float haze_grey = 0;

  /// Byte i gains `noise_amplitude_grey` times entry `noise_offset + i / noise_run_length` of the noise table. The sum
  /// is clamped to [0, 255].
  float noise_amplitude_grey = 0;
  float noise_offset = 0;
  float noise_run_length = 1;
  std::array<float, 3> gains = {1, 1, 1};
};

/// The entries of the noise table, which wraps around.
constexpr int kNoiseTableSize = 1 << 20;

/// The largest `blur_sigma_px`, over the image's side.
constexpr float kMaxBlurFraction = 1.0F / 250;

/// One image's view for SimCLR.
struct ViewTransform {
  std::array<float, 6> input_from_output;
  float brightness, contrast, saturation;
};

}  // namespace vitreo
