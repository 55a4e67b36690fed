// The paths that a GPU takes, which must give the same bytes on any device.
#include "core/gpu/cuda_driver.h"
#include "data/image.h"
#include "tests/support/still.h"
#include "tests/support/vulkan_importer.h"

namespace vitreo {
namespace {

constexpr std::array kRenderedStreams = {Stream::microscope, Stream::oct_along,       Stream::oct_across,
                                         Stream::depth,      Stream::microscope_mask, Stream::oct_along_mask};

std::vector<uint8_t> copy_bytes(const ImageBatch& images) {
  return {images.data.get(), images.data.get() + images.count * images.shape.bytes()};
}

void expect_equal_batches(const Batch& actual, const Batch& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (const auto& [stream, images] : expected)
    EXPECT_TRUE(copy_bytes(actual.at(stream)) == copy_bytes(images)) << name_of(stream);
}

double compute_mean_error(std::span<const uint8_t> actual, std::span<const uint8_t> expected) {
  double sum = 0;
  for (size_t i = 0; i < expected.size(); ++i) sum += std::abs(actual[i] - expected[i]);
  return sum / static_cast<double>(expected.size());
}

class RendererTest : public testing::Test {
 protected:
  /// Frames of `eye_count` operations, with the eyes interleaved.
  void roll_out(size_t eye_count, const std::vector<std::string>& sets) {
    for (size_t i = 0; i < eye_count; ++i) episodes.push_back(rollout(load_scene({"tiny", sets}), 0, i));
    for (size_t frame = 0; frame < episodes[0].frames.size(); ++frame) {
      for (const Episode& episode : episodes) frames.push_back({episode.model, &episode.frames.at(frame), frame});
    }
  }

  std::shared_ptr<gpu::Device> device = std::make_shared<gpu::Device>();
  RendererOptions gpu_options = RendererOptions::for_gpu(size_t{80} << 30U);
  std::vector<Episode> episodes;
  std::vector<Frame> frames;
};

TEST_F(RendererTest, LargeStagedSubmissionsGiveTheSameBytes) {
  roll_out(3, {"procedure.fps=1.5", "camera.compression_quality={choice: [60, 100]}"});
  Renderer small(device, RendererOptions::for_device(device->get_info()));
  Renderer large(device, gpu_options);
  const Batch actual = large.render(frames, kRenderedStreams);
  EXPECT_EQ(large.get_statistics().frame_count, 180);
  EXPECT_EQ(large.get_statistics().submission_count, 2);
  for (size_t first = 0; first < frames.size(); first += 36) {
    for (const auto& [stream, expected] : small.render(std::span(frames).subspan(first, 5), kRenderedStreams)) {
      for (size_t i = 0; i < expected.count; ++i)
        EXPECT_TRUE(std::ranges::equal(actual.at(stream).frame(first + i), expected.frame(i)))
            << name_of(stream) << first + i;
    }
  }
}

TEST_F(RendererTest, EvictingEyeMapsChangesNoImage) {
  roll_out(3, {"procedure={duration_s: 1, phases: membrane_peeling}"});
  Renderer unlimited(device, gpu_options);
  gpu_options.max_eye_map_bytes = 1;
  Renderer evicting(device, gpu_options);
  expect_equal_batches(evicting.render(frames, kRenderedStreams), unlimited.render(frames, kRenderedStreams));
  EXPECT_EQ(unlimited.get_statistics().eye_map_count, 3);
  EXPECT_GT(evicting.get_statistics().eye_map_count, 3);
}

TEST_F(RendererTest, ExportedBuffersHoldTheFramesAndAreReusedOnlyWhenIdle) {
  if (!device->get_info().is_cpu) GTEST_SKIP() << "the host cannot map a GPU's exported memory";
  roll_out(2, {"procedure={duration_s: 2, phases: membrane_peeling}", "microscope.size=[75, 61]", "oct.size=[33, 47]"});
  VulkanImporter importer(device->get_info().uuid);
  gpu_options.max_submission_words = 300000;
  std::optional<Renderer> renderer(std::in_place, device, gpu_options);
  const Batch expected = renderer->render(frames, kRenderedStreams);
  const auto render_exported = [&] { return renderer->render(frames, kRenderedStreams, &importer); };

  const Batch held = render_exported();
  for (const auto& [stream, images] : held) EXPECT_EQ(images.memory_space, MemorySpace::device);
  for (int i = 0; i < 3; ++i) expect_equal_batches(render_exported(), expected);
  EXPECT_EQ(importer.import_count, 2);
  importer.is_busy = true;
  render_exported();
  EXPECT_EQ(importer.import_count, 3);

  std::ranges::reverse(frames);
  render_exported();
  renderer.reset();
  expect_equal_batches(held, expected);
}

TEST_F(RendererTest, ARefusedHandoverEndsInHostMemory) {
  roll_out(1, {"procedure={duration_s: 1, phases: membrane_peeling}"});
  VulkanImporter importer(device->get_info().uuid);
  importer.refuses = true;
  Renderer renderer(device, gpu_options);
  for (int i = 0; i < 2; ++i) {
    const Batch batch = renderer.render(frames, kRenderedStreams, &importer);
    ASSERT_EQ(batch.at(Stream::microscope).memory_space, MemorySpace::host);
    expect_equal_batches(batch, renderer.render(frames, kRenderedStreams));
  }
  EXPECT_EQ(importer.import_count, 1);
}

TEST_F(RendererTest, CudaReadsTheFramesThatTheHostGets) {
  if (cuda::get_selected_device() == nullptr || device->get_info().is_cpu) GTEST_SKIP() << "needs a CUDA device";
  EXPECT_EQ(cuda::get_selected_device()->uuid, device->get_info().uuid);
  roll_out(3, {});
  Renderer renderer(device, gpu_options);
  for (int repetition = 0; repetition < 3; ++repetition) {
    std::ranges::rotate(frames, frames.begin() + 7);
    Batch copied;
    for (const auto& [stream, images] : renderer.render(frames, kRenderedStreams, cuda::get_memory_importer())) {
      ASSERT_EQ(images.memory_space, MemorySpace::device);
      add_to_batch(copied, stream, images.shape, images.count);
      cuda::copy_to_host(copied[stream].data.get(), images.data.get(), images.count * images.shape.bytes());
    }
    expect_equal_batches(copied, renderer.render(frames, kRenderedStreams));
  }
}

TEST(Recorder, CompressionMatchesLibjpeg) {
  for (const auto& [size, quality] : {std::pair("[160, 128]", 60), std::pair("[150, 99]", 25)}) {
    const auto render = [&](int jpeg_quality) {
      Still still({fmt::format("microscope.size={}", size),
                   fmt::format("camera={{noise: 0.03, compression_quality: {}}}", jpeg_quality)});
      still.hold_over({0.5, 0.5}, 1, Instrument::forceps);
      return still.render(Stream::microscope).images;
    };
    const ImageBatch clean = render(100);
    const ImageBatch expected(clean.shape, 1);
    ASSERT_TRUE(decode_image(encode_image(clean.frame(0), clean.shape, ImageFormat::jpg, quality), clean.shape,
                             expected.frame(0)));
    // Rounding moves a few coefficients across a quantization threshold, so the two are not identical.
    EXPECT_LT(compute_mean_error(render(quality).frame(0), expected.frame(0)),
              0.25 * compute_mean_error(clean.frame(0), expected.frame(0)))
        << size;
  }
}

TEST(Recorder, ACaptionChangesOnlyItsOwnRows) {
  Still still({"camera.compression_quality=100"});
  const Picture plain = still.render(Stream::microscope);
  const Picture captioned{
      Renderer::open()
          ->render(std::array{Frame{still.model, &still.snapshot, 0, "Peeling"}}, std::array{Stream::microscope})
          .at(Stream::microscope)};
  int bright_count = 0;
  for (int y = 0; y < plain.height(); ++y) {
    for (int x = 0; x < plain.width(); ++x) {
      if (captioned(x, y, 2) == plain(x, y, 2)) continue;
      ASSERT_NEAR(y, 0.91 * plain.height(), 14);
      bright_count += static_cast<int>(captioned(x, y, 2) > 180);
    }
  }
  EXPECT_GT(bright_count, 40);
}

}  // namespace
}  // namespace vitreo
