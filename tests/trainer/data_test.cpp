// The sampler, the data loader, the caches and the transforms.
#include <torch/torch.h>

#include "core/gpu/device_lease.h"
#include "core/parallel/threads.h"
#include "tests/support/scratch.h"
#include "tests/support/toy_job.h"
#include "tests/support/training_log.h"
#include "trainer/data/augmentation.h"
#include "trainer/data/data_loader.h"
#include "trainer/data/transforms.h"
#include "trainer/engine/loop.h"
#include "trainer/tasks/stages.h"

namespace vitreo {
namespace {

Tensor augment_to_bytes(const Tensor& pixels, const Tensor& transforms) {
  const bool are_scans = transforms.dim() == 3;
  const ImageAugmenter augmenter(torch::kCPU, {are_scans ? BorderMode::reflection : BorderMode::zeros});
  const Tensor images =
      are_scans ? augmenter.augment_scans(pixels, transforms) : augmenter.augment_images(pixels, transforms);
  return 255 * images.permute({0, 2, 3, 1});
}

TEST(Transforms, TipLabelsFollowResizingAndAugmentation) {
  ToySource toy(1);
  const TrainingJob job = toy_job(toy, "", {"input.image_px=128"});
  const TrainingSequence sequence(toy, 0, job.recipe.input, job.phases);
  const Tensor pixels = FrameReader(job.recipe, torch::kCPU)
                            .read_range(sequence, {Sensor::microscope}, 0, sequence.get_frame_count())
                            .at(Sensor::microscope);
  const Tensor transforms = draw_image_transforms(sequence.targets, 128, 0, Key());
  transforms.slice(1, offsetof(ImageTransform, gains) / sizeof(float)).fill_(1);
  const Tensor images = augment_to_bytes(pixels, transforms);
  for (int64_t i = 0; i < sequence.get_frame_count(); ++i) {
    // The white upper half of the toy's square is centred on the tip, and its middle is 2.5 of its pixels above it.
    const Tensor white = (images[i].amin(2) > 200.5)
                             .slice(0, 0, std::lround(sequence.get_target(i, kTipY)) - 1)
                             .nonzero()
                             .to(torch::kFloat32)
                             .mean(0);
    EXPECT_NEAR(white[1].item<float>(), sequence.get_target(i, kTipX), 0.3);
    EXPECT_NEAR(white[0].item<float>(), sequence.get_target(i, kTipY) - 5, 1.1);
  }
}

/// The mean row (axis 0) or column (axis 1) of the pixels that are nearer the brightest than the median.
float find_bright_centre(const Tensor& image, int axis) {
  const Tensor grey = image.sum(2);
  return (grey > (grey.max() + grey.median()) / 2).nonzero().to(torch::kFloat32).mean(0)[axis].item<float>();
}

TEST(Transforms, LabelsFollowRotatedImagesAndStretchedScans) {
  Tensor images = torch::zeros({16, 96, 96, 3}, torch::kUInt8);
  Tensor scans = torch::zeros({16, 2, 96, 64}, torch::kUInt8).permute({0, 2, 3, 1});
  for (const Tensor& pixels : {images, scans}) pixels.slice(1, 58, 63).slice(2, 28, 33) = 150;
  const Tensor targets = torch::full({16, kTargets}, 60.0);
  targets.select(1, kTipX) = 30;
  images = augment_to_bytes(images, draw_image_transforms(targets, 96, 1, Key()));
  scans = augment_to_bytes(scans, draw_scan_transforms(targets, {64, 96}, 1, false, Key()));
  const auto rows = targets.accessor<float, 2>();
  for (int64_t i = 0; i < 16; ++i) {
    EXPECT_NEAR(find_bright_centre(images[i], 1), rows[i][kTipX], 0.5);
    EXPECT_NEAR(find_bright_centre(images[i], 0), rows[i][kTipY], 0.5);
    EXPECT_NEAR(find_bright_centre(scans[i], 0), rows[i][kTipRow], 0.6);
    EXPECT_NEAR((rows[i][kTipRow] + 0.5) * rows[i][kScanDepthMm], 60.5 * 60, 0.01);
  }
  EXPECT_GT(targets.select(1, kTipRow).std().item<float>(), 2);
}

TEST(Transforms, TheGpusTensorOperationsEqualTheCpuKernels) {
  torch::manual_seed(0);
  const auto expect_equal = [](ImageAugmenter::Options options, int64_t channels, const Tensor& transforms) {
    const Tensor smooth =
        torch::upsample_bilinear2d(255 * torch::rand({transforms.size(0), channels, 32, 32}), {256, 256}, false);
    const Tensor pixels = smooth.permute({0, 2, 3, 1}).contiguous().to(torch::kUInt8);
    const ImageAugmenter augmenter(torch::kCPU, options);
    const Tensor error_grey = 255 * (augmenter.augment_with_tensor_operations(pixels, transforms) -
                                     augmenter.augment_images(pixels, transforms))
                                        .abs();
    EXPECT_LT(error_grey.mean({1, 2, 3}).max().item<double>(), 1);
    EXPECT_LT(error_grey.max().item<double>(), 10);
  };
  expect_equal({}, 3, draw_image_transforms(torch::zeros({24, kTargets}), 256, 0.7F, Key()));
  const Tensor targets = torch::zeros({60, kTargets});
  expect_equal({BorderMode::reflection, false}, 1,
               draw_scan_transforms(targets, {256, 256}, 0.7F, true, Key()).flatten(0, 1));
  EXPECT_GT(targets.select(1, kScanLossDb).count_nonzero().item<int>(), 0) << "some scans are corrupted";
}

TEST(Transforms, AViewCropsMirrorsAndChangesColour) {
  torch::manual_seed(0);
  const Tensor images = 0.25 + 0.5 * torch::rand({1, 3, 8, 8});
  const auto apply = [&](ViewTransform view) {
    return apply_view_transforms(images, torch::from_blob(&view, {1, sizeof view / sizeof(float)}));
  };
  EXPECT_TRUE(apply({{-1, 0, 7, 0, 1, 2}, 1, 1, 1}).slice(2, 0, 6).allclose(images.flip(3).slice(2, 2), 1e-4, 1e-5));
  const Tensor contrasted = torch::lerp(0.9 * images.mean(), 0.9 * images, 1.2);
  EXPECT_TRUE(apply({{1, 0, 0, 0, 1, 0}, 0.9F, 1.2F, 0.7F})
                  .allclose(torch::lerp(contrasted.mean(1, true), contrasted, 0.7), 1e-4, 1e-5));
}

TEST(Sampler, SourcesAreDrawnByTheirWeightsAndAllAreInTheWindow) {
  ToySource few(3);
  ToySource many(500, 1);
  const TrainingJob job = toy_job(few, "", {"data.window=10"});
  const SequenceSampler sampler(job, {all_of(few, 3), all_of(many, 1)});
  Random random;
  int from_few = 0;
  for (int i = 0; i < 4000; ++i) from_few += sampler.draw(i / 4000.0, random).part == 0 ? 1 : 0;
  EXPECT_NEAR(from_few, 3000, 100);
  EXPECT_EQ(sampler.list_window(0.5).size(), 10);
  EXPECT_EQ(std::ranges::count(sampler.list_window(0.5), 0, &SequenceSampler::Ref::part), 3);
}

TEST(Sampler, TheWindowVisitsEveryRealSequenceButOnlyTheSimulatedOnesThatTheStepsCanUse) {
  ToySource simulated(1'000'000);
  ToySource real(5000, 1);
  real.is_marked_simulated = false;
  const std::vector<std::string> sets = {"data.window=10", "stage_a={steps: 100, batch: 16, clip_frames: 2}",
                                         "stage_b.max_simulated_sequences=50", "stage_c.steps=0"};
  TrainingJob job = toy_job(simulated, "", sets);
  job.training.push_back(all_of(real));
  const std::vector<TrainingPart> sampled = select_sampled_sequences(job);
  // Half of Stage A's 800 draws, at 4 draws each, follow the 5 sequences of the first window.
  EXPECT_EQ(sampled[0].indices.size(), 105);
  EXPECT_EQ(sampled[1].indices.size(), 5000);
  EXPECT_EQ(plan_windows(job.training, 10, get_sampling_demand(job.recipe.stage_b))[0].sequence_count, 50);
}

struct ReadCounts {
  int64_t rollouts, frames, reads, max_live_sequences;
};

/// Trains Stage A alone, for 40 steps of 24 frames, with a window of 6.
ReadCounts count_stage_a_reads(size_t sequence_count, std::vector<std::string> sets) {
  const Scratch scratch;
  ToySource toy(sequence_count);
  sets.insert(sets.end(), {"device=cpu", "data.window=6", "stage_a.steps=40", "stage_b.steps=0", "stage_c.steps=0",
                           "presence.steps=0"});
  Trainer(toy_job(toy, scratch.path(), sets)).train();
  return {toy.rollout_count, toy.read_frame_count, toy.read_count, toy.max_live_sequence_count};
}

TEST(Streaming, EachSequenceIsRolledOutOnceAndOnlyDrawnFramesAreRendered) {
  for (const char* prefetch : {"data.prefetch_batches=0", "data.prefetch_batches=3"}) {
    const ReadCounts counts = count_stage_a_reads(1'000'000, {prefetch});
    // 40 steps draw 12 sequences each, which is enough for 120 beyond the first window. The window's last position
    // comes after the last step, so the final 3 may be left out.
    EXPECT_THAT(counts.rollouts, testing::AllOf(testing::Ge(123), testing::Le(126)));
    EXPECT_EQ(counts.frames, 40 * 24);
    EXPECT_EQ(counts.reads, 40);
    EXPECT_LE(counts.max_live_sequences, 6 + 4 * 3 + 3 * get_thread_budget());
  }
}

TEST(Streaming, SequencesThatAreDrawnOftenAreRenderedOnceUnlessTheBudgetIsZero) {
  const ReadCounts cached = count_stage_a_reads(12, {});
  EXPECT_EQ(cached.rollouts, 12);
  EXPECT_LE(cached.frames, 12 * ToySource::kFrames);
  const ReadCounts uncached = count_stage_a_reads(12, {"data.memory_gb=0"});
  EXPECT_EQ(uncached.rollouts, 12);
  EXPECT_EQ(uncached.frames, 40 * 24);
  EXPECT_EQ(uncached.reads, 40);
}

TEST(Streaming, NeitherPrefetchingNorCachesChangeTheWeights) {
  const Scratch scratch;
  std::set<std::string> checksums;
  // The last budget holds the frames of three sequences.
  for (const char* data : {"{prefetch_batches: 0, memory_gb: 1}", "{prefetch_batches: 4, memory_gb: 1}",
                           "{prefetch_batches: 0, memory_gb: 0}", "{prefetch_batches: 2, memory_gb: 0.001}"}) {
    ToySource toy(9);
    const fs::path directory = scratch / sha256(data);
    Trainer(toy_job(toy, directory,
                    {"device=cpu", std::string("data=") + data, "data.window=5", "model={encoders: detailed, width: 4}",
                     "stage_a={steps: 10, views: true, distorted_share: 0.5}",
                     "stage_b={steps: 6, stretched_share: 0.5}", "stage_c={steps: 6, online: false}"}))
        .train();
    checksums.insert(sha256_of_file(weights_of(directory)));
  }
  EXPECT_EQ(checksums.size(), 1);
}

TEST(DataLoader, YieldsBatchesInOrderAndRethrowsAtTheirStep) {
  const auto make_batch = [](const BatchRequest& request) {
    if (request.step == 7) throw Failure("step 7 has no data");
    return TrainingBatch{.sample_count = request.step};
  };
  DataLoader loader(make_batch, {Key(), 2, 10, 4, torch::kCPU});
  for (int step = 2; step < 7; ++step) EXPECT_EQ(loader.get_next_batch()->sample_count, step);
  EXPECT_THAT([&] { loader.get_next_batch(); }, testing::ThrowsMessage<Failure>(HasSubstr("step 7")));
}

TEST(DataLoader, TheLogTellsASlowLoaderFromASlowStep) {
  const auto train_last_line = [](int load_ms, int step_ms) {
    const Scratch scratch;
    const auto layer = std::make_shared<torch::nn::LinearImpl>(1, 1);
    const auto make_batch = [&](const BatchRequest&) {
      std::this_thread::sleep_for(std::chrono::milliseconds(load_ms));
      return TrainingBatch{.sample_count = 10};
    };
    const auto compute_losses = [&](const TrainingBatch&) {
      std::this_thread::sleep_for(std::chrono::milliseconds(step_ms));
      return StepOutput{{{"sum", layer->weight.sum()}}};
    };
    run_stage({"a", toy_recipe({"stage_a.steps=2"}).stage_a, Key(), scratch / "checkpoint", scratch / "log", 1e6},
              {{layer}, make_batch, compute_losses});
    return Json::parse(lines_of(read_text(scratch / "log")).back());
  };
  const Json slow_loader = train_last_line(200, 0);
  EXPECT_GT(slow_loader["data_wait_fraction"], 0.5);
  EXPECT_THAT(slow_loader["samples_per_s"].get<double>(), testing::AllOf(testing::Gt(20), testing::Le(50)));
  EXPECT_LT(train_last_line(0, 200)["data_wait_fraction"], 0.2);
}

TEST(Devices, ProcessesLeaseDifferentGpusUntilAllAreTaken) {
  const Scratch scratch;
  const std::vector<cuda::DeviceInfo> devices = {{0, {1}}, {1, {2}}};
  std::optional<cuda::DeviceLease> first = cuda::lease_device(devices, scratch.path());
  const cuda::DeviceLease second = cuda::lease_device(devices, scratch.path());
  EXPECT_THAT((std::array{first->index, second.index}), testing::ElementsAre(0, 1));
  // The free device has another index where CUDA_VISIBLE_DEVICES reverses the order.
  first.reset();
  const cuda::DeviceLease third = cuda::lease_device({{0, {2}}, {1, {1}}}, scratch.path());
  EXPECT_EQ(third.index, 1);
  EXPECT_EQ(cuda::lease_device(devices, scratch.path()).index, 0);
}

TEST(Devices, TheChecksPassOnTheTrainingDevice) {
  ToySource toy(1);
  EXPECT_THAT(check_training_device(), HasSubstr("forward and backward"));
  EXPECT_THAT(check_handover(toy), HasSubstr("host memory"));
}

}  // namespace
}  // namespace vitreo
