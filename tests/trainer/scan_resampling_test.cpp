#include "trainer/data/scan_resampling.h"

#include <gmock/gmock.h>
#include <torch/torch.h>

#include "trainer/data/preprocessing.h"
#include "trainer/data/targets.h"

namespace vitreo {
namespace {

/// A scan `depth_mm` deep whose retina starts at 0.7 of its depth, with a thin tip 0.4 mm above that.
Batch make_scan_batch(ImageShape shape, double depth_mm) {
  const double rows_per_mm = shape.height / depth_mm;
  const auto surface_row = static_cast<int64_t>(0.7 * shape.height);
  const ImageBatch images(shape, 1);
  const Tensor pixels = wrap_as_tensor(images)[0].fill_(40);
  pixels.narrow(0, surface_row, std::lround(0.25 * rows_per_mm)).fill_(150);
  pixels[surface_row - std::lround(0.4 * rows_per_mm)].slice(0, shape.width * 3 / 8, shape.width * 5 / 8).fill_(255);
  return {{Stream::oct_along, images}, {Stream::oct_across, images}};
}

TEST(ScanResampling, AveragesIntensities) {
  Tensor scans = torch::full({1, 1, 40, 4}, 55, torch::kUInt8);
  scans.slice(2, 0, 40, 10).fill_(255);
  // One pixel in ten is bright, so the mean is 10 dB lower: 51 grey levels of a scale that spans 50 dB.
  EXPECT_NEAR(resample_scans(scans, {4, 4}, 50)[0][0][1][0].item<int>(), 255 - 51, 1);
  EXPECT_NEAR(resample_scans(scans, {4, 4}, 0)[0][0][1][0].item<int>(), 75, 1);
}

TEST(ScanResampling, AWindowKeepsPhysicalDistancesAtAnySizeAndDepth) {
  constexpr double kWindowMm = 2.4;
  const InputSettings input = draw_settings<Recipe>({}, Key()).input;
  for (const auto& [shape, depth_mm] :
       {std::pair(ImageShape{48, 96}, 2.4), {{512, 1024}, 2.4}, {{300, 700}, 6.0}, {{64, 200}, 1.2}}) {
    const ScanWindow window{kWindowMm, kWindowMm / depth_mm, 0.8};
    const Tensor scans = preprocess_frames(make_scan_batch(shape, depth_mm), Sensor::oct, input, torch::kCPU, window);
    ASSERT_THAT(scans.sizes(), testing::ElementsAre(1, 96, 48, 2));
    const auto tip_row = scans[0].select(1, 24).select(1, 0).argmax().item<int>();
    const auto surface_row = (scans[0].select(1, 0).select(1, 0) > 135).nonzero()[0].item<int>();
    EXPECT_NEAR((surface_row - tip_row) * kWindowMm / 96, 0.4, 0.03) << depth_mm;
    EXPECT_NEAR(surface_row / 96.0, 0.7, 0.08) << depth_mm;
  }
}

TEST(ScanResampling, VariedGeometryDependsOnTheSlotAndNotOnTheShard) {
  torch::manual_seed(0);
  const Tensor scans = torch::randint(256, {16, 2, 64, 32}, torch::kUInt8);
  const Tensor targets = torch::full({16, kTargets}, 30.0);
  const Tensor whole = vary_scan_geometry(scans, targets, 0, 0.5F, 42, Key());
  EXPECT_TRUE(vary_scan_geometry(scans.slice(0, 9), targets.slice(0, 9), 9, 0.5F, 42, Key()).equal(whole.slice(0, 9)));
  EXPECT_THAT((whole != scans).flatten(1).any(1).sum().item<int>(), testing::AllOf(testing::Gt(2), testing::Lt(14)));
}

}  // namespace
}  // namespace vitreo
