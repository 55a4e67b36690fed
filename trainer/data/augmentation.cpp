#include "trainer/data/augmentation.h"

#include <torch/torch.h>

#include "trainer/data/image_transform.h"

namespace vitreo {
namespace {

using Affine = std::array<float, 6>;

Affine invert_affine(const Affine& m) {
  const float determinant = m[0] * m[4] - m[1] * m[3];
  return {m[4] / determinant,  -m[1] / determinant, (m[1] * m[5] - m[4] * m[2]) / determinant,
          -m[3] / determinant, m[0] / determinant,  (m[3] * m[2] - m[0] * m[5]) / determinant};
}

std::array<float, 2> apply_affine(const Affine& m, float x, float y) {
  return {m[0] * x + m[1] * y + m[2], m[3] * x + m[4] * y + m[5]};
}

std::array<float, 3> draw_gains(Key key) {
  Random random(key);
  const float brightness = random.log_uniform(0.8F, 1.2F);
  std::array<float, 3> gains{};
  for (float& gain : gains) gain = brightness * random.log_uniform(0.87F, 1.15F);
  return gains;
}

/// Sets the photometric fields of `transform`, and returns the output's coordinates from the input's.
Affine draw_image_distortion(ImageTransform& transform, float side_px, float distorted_fraction, Key key) {
  Random random(key);
  const float mirror = -random.sign();
  const float right = std::round(random.uniform(-0.06F, 0.06F) * side_px);
  const float down = std::round(random.uniform(-0.06F, 0.06F) * side_px);
  float angle = 0;
  if (random.chance(distorted_fraction)) {
    angle = random.uniform(-1, 1);
    transform.blur_sigma_px = random.chance(0.4F) ? random.uniform(0, kMaxBlurFraction * side_px) : 0;
    for (float& tint : transform.tints) tint = random.log_uniform(0.6F, 1.6F);
    transform.haze_grey = random.uniform(-10, 25);
    transform.noise_amplitude_grey = random.chance(0.5F) ? random.uniform(0, 12) * std::numbers::sqrt3_v<float> : 0;
    transform.noise_offset = static_cast<float>(random.index(kNoiseTableSize));
  }
  const float cosine = std::cos(angle);
  const float sine = std::sin(angle);
  const float centre = (side_px - 1) / 2;
  return {mirror * cosine, -sine,  centre * (1 - mirror * cosine + sine) + right,
          mirror * sine,   cosine, centre * (1 - mirror * sine - cosine) + down};
}

/// Updates one frame's `targets`, and returns the output's coordinates from the input's.
Affine draw_scan_stretch(float* targets, Size scan_px, float stretched_fraction, Key key) {
  Random random(key);
  if (!random.chance(stretched_fraction)) return ImageTransform().input_from_output;
  const float x_scale = random.log_uniform(0.87F, 1.25F);
  const float y_scale = random.log_uniform(0.9F, 1.15F);
  // The top edge stays, since mirror artefacts fold about it.
  const Affine stretch = {x_scale, 0,       (1 - x_scale) * static_cast<float>(scan_px.width - 1) / 2,
                          0,       y_scale, (y_scale - 1) / 2};
  targets[kScanDepthMm] /= y_scale;
  for (const Target row : {kTipRow, kSurfaceRow}) {
    targets[row] = apply_affine(stretch, 0, targets[row])[1];
    if (targets[row] > static_cast<float>(scan_px.height) - 0.5F) targets[row] = kMissing;
  }
  return stretch;
}

void draw_scan_corruption(std::span<ImageTransform> pair, float* targets, Size scan_px, Key key) {
  constexpr float kCorruptedFraction = 0.06F;
  Random random(key);
  if (random.chance(0.5F)) {
    Affine& matrix = pair[1].input_from_output;
    matrix[2] += matrix[0] * static_cast<float>(scan_px.width - 1);
    matrix[0] = -matrix[0];
  }
  if (!random.chance(kCorruptedFraction)) return;
  const float grey = random.uniform(0, 255);
  const float amplitude = random.chance(0.25F) ? 0 : random.uniform(0, 160);
  const float run_length = random.chance(0.3F) ? static_cast<float>(1 + random.index(4000)) : 1;
  for (ImageTransform& transform : pair) {
    transform.tints = {};
    transform.haze_grey = grey;
    transform.noise_amplitude_grey = amplitude;
    transform.noise_offset = static_cast<float>(random.index(kNoiseTableSize));
    transform.noise_run_length = run_length;
  }
  targets[kScanLossDb] = 2 * kBlindingLossDb;
}

template <class Transform>
Tensor pack_transforms(std::vector<Transform>& transforms) {
  return torch::from_blob(transforms.data(), {std::ssize(transforms), sizeof(Transform) / sizeof(float)}).clone();
}

}  // namespace

Tensor draw_image_transforms(const Tensor& targets, int side_px, float distorted_fraction, Key key) {
  std::vector<ImageTransform> transforms(targets.size(0));
  for (size_t slot = 0; slot < transforms.size(); ++slot) {
    ImageTransform& transform = transforms[slot];
    const Affine output_from_input = draw_image_distortion(transform, static_cast<float>(side_px), distorted_fraction,
                                                           key.child("jostle").child("slot", slot));
    transform.input_from_output = invert_affine(output_from_input);
    transform.gains = draw_gains(key.child("gain").child("slot", slot));
    float* row = targets.data_ptr<float>() + slot * kTargets;
    for (int x = kTipX; x <= kShadowX; x += 2)
      std::ranges::copy(apply_affine(output_from_input, row[x], row[x + 1]), row + x);
  }
  return pack_transforms(transforms);
}

Tensor draw_scan_transforms(const Tensor& targets, Size scan_px, float stretched_fraction, bool corrupts, Key key) {
  std::vector<ImageTransform> transforms(2 * targets.size(0));
  for (int64_t slot = 0; slot < targets.size(0); ++slot) {
    const std::span<ImageTransform> pair = std::span(transforms).subspan(2 * slot, 2);
    float* row = targets.data_ptr<float>() + slot * kTargets;
    const Affine stretch =
        draw_scan_stretch(row, scan_px, stretched_fraction, key.child("stretch").child("slot", slot));
    const std::array<float, 3> gains = draw_gains(key.child("gain").child("slot", slot));
    for (size_t scan = 0; scan < pair.size(); ++scan) {
      pair[scan].input_from_output = invert_affine(stretch);
      pair[scan].gains[0] = gains.at(scan);
    }
    if (corrupts) draw_scan_corruption(pair, row, scan_px, key.child("spoil").child("slot", slot));
  }
  return pack_transforms(transforms).unflatten(0, {-1, 2});
}

Tensor draw_framing_transforms(int64_t frame_count, int side_px, Key key) {
  const auto side = static_cast<float>(side_px);
  const float centre = (side - 1) / 2;
  std::vector<ImageTransform> transforms(frame_count);
  for (size_t slot = 0; slot < transforms.size(); ++slot) {
    ImageTransform& transform = transforms[slot];
    Random random(key.child("slot", slot));
    if (random.chance(0.2F)) continue;
    const float scale = random.log_uniform(0.45F, 2.4F);
    const float angle = random.angle();
    const float cosine = scale * std::cos(angle);
    const float sine = scale * std::sin(angle);
    const float right = random.uniform(-0.15F, 0.15F) * side * scale;
    const float down = random.uniform(-0.15F, 0.15F) * side * scale;
    transform.input_from_output = {cosine, -sine,  centre * (1 - cosine + sine) + right,
                                   sine,   cosine, centre * (1 - sine - cosine) + down};
    const float brightness = random.log_uniform(0.6F, 1.3F);
    for (float& tint : transform.tints) tint = brightness * random.log_uniform(0.65F, 1.5F);
    transform.haze_grey = random.uniform(-10, 25);
    transform.noise_amplitude_grey = random.chance(0.4F) ? random.log_uniform(1, 15) : 0;
    transform.noise_offset = static_cast<float>(random.index(kNoiseTableSize));
  }
  return pack_transforms(transforms);
}

Tensor draw_view_transforms(int64_t frame_count, int64_t clip_frames, int side_px, Key key) {
  const auto side = static_cast<float>(side_px);
  const float centre = (side - 1) / 2;
  std::vector<ViewTransform> transforms;
  for (int64_t slot = 0; slot < frame_count; ++slot) {
    Random random(key.child("clip", slot / clip_frames));
    const float scale = std::sqrt(random.uniform(0.4F, 1));
    const float aspect = random.log_uniform(0.87F, 1.15F);
    const float width = std::min(scale * aspect, 1.0F);
    const float height = std::min(scale / aspect, 1.0F);
    const float x_scale = random.sign() * width;
    const float right = random.uniform(-1, 1) * (1 - width) * side / 2;
    const float down = random.uniform(-1, 1) * (1 - height) * side / 2;
    transforms.push_back({{x_scale, 0, centre * (1 - x_scale) + right, 0, height, centre * (1 - height) + down},
                          random.uniform(0.6F, 1.4F),
                          random.uniform(0.6F, 1.4F),
                          random.chance(0.1F) ? 0 : random.uniform(0.6F, 1.4F)});
  }
  return pack_transforms(transforms);
}

}  // namespace vitreo
