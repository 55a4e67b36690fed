#include "trainer/data/scan_resampling.h"

#include <ATen/CPUGeneratorImpl.h>
#include <torch/torch.h>

#include "trainer/data/preprocessing.h"
#include "trainer/data/targets.h"
#include "trainer/models/device.h"

namespace vitreo {
namespace {

Tensor round_to_bytes(const Tensor& greys) { return greys.round().clamp_(0, 255).to(torch::kUInt8); }

/// A sigma filter: shrinks each pixel's difference from its local mean, unless it is as bright as metal.
Tensor reduce_speckle(const Tensor& scans, Random& random) {
  const Tensor greys = scans.to(torch::kFloat32);
  const Tensor means = torch::avg_pool2d(greys, {3, 5}, {1, 1}, {1, 2}, false, false);
  const Tensor differences = greys - means;
  const float speckle_gain = random.uniform(0, 0.5F);
  const Tensor highlights = (differences - random.uniform(40, 80)).relu_();
  return round_to_bytes(means + speckle_gain * differences + random.uniform(0.3F, 1.2F) * highlights);
}

Tensor coarsen_scans(const Tensor& scans, std::span<const Key> frame_keys, float range_db, Random& random) {
  constexpr float kMinSidePx = 16;
  const auto draw_side = [&](int64_t side) {
    // The square root favours mild changes.
    return static_cast<int>(kMinSidePx * std::pow(static_cast<float>(side) / kMinSidePx, std::sqrt(random.uniform())));
  };
  const Size size{draw_side(scans.size(3)), draw_side(scans.size(2))};
  std::vector<Tensor> noises;
  for (const Key key : frame_keys) {
    noises.push_back(torch::empty({scans.size(1), size.height, size.width})
                         .normal_(0, Random(key).uniform(1, 30), at::detail::createCPUGenerator(key.bits())));
  }
  const Tensor coarse =
      resample_scans(scans, size, range_db) + copy_to_device_async(scans.device(), torch::stack(noises));
  return resample_scans(round_to_bytes(coarse), {static_cast<int>(scans.size(3)), static_cast<int>(scans.size(2))},
                        range_db);
}

/// [frame, 1, 1, 1]
Tensor estimate_noise_floors(const Tensor& scans) {
  const Tensor profiles = scans.to(torch::kFloat32).mean({1, 3});
  return round_to_bytes(std::get<0>(profiles.kthvalue(1 + profiles.size(1) / 5, 1))).view({-1, 1, 1, 1});
}

/// The tip and the surface stay in the scan. Metal above its new top edge folds about that edge, as a mirror artefact.
Tensor shrink_extent(const Tensor& scans, const Tensor& targets, std::span<const Key> frame_keys) {
  constexpr int kMetalGrey = 200;
  const auto row_count = static_cast<float>(scans.size(2));
  const auto labels = targets.accessor<float, 2>();
  std::vector<float> bounds;
  for (int64_t i = 0; i < std::ssize(frame_keys); ++i) {
    Random random(frame_keys[i]);
    const float margin = random.chance(0.6F) ? random.uniform(0.1F, 0.42F) * static_cast<float>(scans.size(3)) : 0;
    const bool is_shallower = random.chance(0.6F);
    const float top = std::fmax((labels[i][kTipRow] - 0.03F * row_count) * std::sqrt(random.uniform()), 0.0F);
    const float bottom = std::fmin(labels[i][kSurfaceRow] + random.uniform(0.1F, 0.3F) * row_count, row_count);
    bounds.insert(bounds.end(), {margin, is_shallower ? top : 0, is_shallower ? bottom : row_count});
  }
  const std::vector<Tensor> limits =
      copy_to_device_async(scans.device(), torch::tensor(bounds).to(torch::kLong)).view({-1, 3, 1, 1, 1}).unbind(1);
  const Tensor& margins = limits[0];
  const Tensor& tops = limits[1];
  const Tensor columns = torch::arange(scans.size(3), scans.device()).view({1, 1, 1, -1});
  const Tensor narrow = scans.take_along_dim(columns.maximum(margins).minimum(scans.size(3) - 1 - margins), 3);
  const Tensor rows = torch::arange(scans.size(2), scans.device()).view({1, 1, -1, 1});
  const Tensor mirrored_rows = 2 * tops - 1 - rows;
  const Tensor mirrored = narrow.take_along_dim(mirrored_rows.clamp(0, scans.size(2) - 1), 2);
  const Tensor folded = torch::where((mirrored > kMetalGrey) & (mirrored_rows >= 0), mirrored.maximum(narrow), narrow);
  return torch::where((rows >= tops) & (rows < limits[2]), folded, estimate_noise_floors(scans));
}

}  // namespace

Tensor resample_scans(const Tensor& scans, Size size, float range_db) {
  constexpr int64_t kMaxPixelsAtOnce = 16'000'000;
  if (scans.size(2) == size.height && scans.size(3) == size.width) return scans;
  if (range_db == 0)
    return resize_bytes(scans.flatten(0, 1).unsqueeze(3), size).reshape({-1, scans.size(1), size.height, size.width});
  const double log_intensity_per_grey = range_db * std::numbers::ln10 / 10 / 255;
  std::vector<Tensor> chunks;
  for (const Tensor& chunk : scans.split(std::max<int64_t>(kMaxPixelsAtOnce / scans[0].numel(), 1))) {
    const Tensor intensities = chunk.to(torch::kFloat32).mul_(log_intensity_per_grey).exp_();
    chunks.push_back(round_to_bytes(
        torch::_upsample_bilinear2d_aa(intensities, {size.height, size.width}, false).log_() / log_intensity_per_grey));
  }
  return torch::cat(chunks);
}

Size get_resampled_size(const ScanWindow& window, Size window_px) {
  const auto divide = [](int pixels, double fraction) {
    return std::max(static_cast<int>(std::lround(pixels / fraction)), 1);
  };
  return {divide(window_px.width, window.width_fraction), divide(window_px.height, window.depth_fraction)};
}

Tensor crop_scans(const Tensor& scans, Size window_px) {
  const int64_t row_count = scans.size(2);
  const int64_t column_count = scans.size(3);
  if (row_count == window_px.height && column_count == window_px.width) return scans;
  const Tensor columns = torch::arange(window_px.width, scans.device()) + (column_count - window_px.width) / 2;
  const Tensor centred = scans.index_select(3, columns.clamp(0, column_count - 1));

  // The retina is the brightest band that is about a tenth of the window deep.
  const int64_t radius = window_px.height / 20;
  const Tensor profiles = centred.to(torch::kFloat32).mean({1, 3});
  const Tensor retina_rows = torch::avg_pool1d(profiles, 2 * radius + 1, 1, radius).argmax(1, true);
  const Tensor top_rows = (retina_rows * (1 - static_cast<double>(window_px.height) / row_count)).round();
  const Tensor rows =
      (top_rows.to(torch::kLong) + torch::arange(window_px.height, scans.device())).view({-1, 1, window_px.height, 1});
  const Tensor valid_rows = rows.clamp(0, row_count - 1);
  return torch::where(rows == valid_rows, centred.take_along_dim(valid_rows, 2), estimate_noise_floors(centred));
}

Tensor vary_scan_geometry(const Tensor& scans, const Tensor& targets, int64_t first_slot, float fraction,
                          float range_db, Key key) {
  enum Variation : uint8_t { kFiner, kCoarser, kSmaller, kVariationCount };
  Tensor output = scans;
  for (const Variation variation : {kFiner, kCoarser, kSmaller}) {
    std::vector<int64_t> indices;
    std::vector<Key> frame_keys;
    for (int64_t index = 0; index < scans.size(0); ++index) {
      const Key frame_key = key.child("slot", first_slot + index);
      Random random(frame_key);
      if (!random.chance(fraction) || random.index(kVariationCount) != variation) continue;
      indices.push_back(index);
      frame_keys.push_back(frame_key.child("variation"));
    }
    if (indices.empty()) continue;
    const Tensor host_indices = torch::tensor(indices, torch::kLong);
    const Tensor device_indices = copy_to_device_async(scans.device(), host_indices);
    Tensor selected = scans.index_select(0, device_indices);
    Random random(key.child("variation", variation));
    if (variation == kFiner) selected = reduce_speckle(selected, random);
    if (variation == kCoarser) selected = coarsen_scans(selected, frame_keys, range_db, random);
    if (variation == kSmaller) {
      selected = shrink_extent(random.chance(0.5F) ? reduce_speckle(selected, random) : selected,
                               targets.index_select(0, host_indices), frame_keys);
    }
    output = output.index_copy(0, device_indices, selected);
  }
  return output;
}

}  // namespace vitreo
