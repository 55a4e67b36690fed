#include <torch/torch.h>

#include "core/assets.h"
#include "tests/support/scratch.h"
#include "tests/support/toy_job.h"
#include "tests/support/training_log.h"
#include "trainer/models/device.h"
#include "trainer/vidlm.h"

namespace vitreo {
namespace {

/// A shipped recipe with small inputs and pretrained models, 10 steps in each stage, and no dropout.
Recipe shrink_recipe(const std::string& name, const std::string& device) {
  const auto shipped = draw_settings<Recipe>(load_recipe({name, {}}), Key());
  std::vector<std::string> sets = {"device=" + device,
                                   "precision=fp32",
                                   "input={image_px: 64, scan_px: [24, 32], fps: 2}",
                                   "model={dropout: 0, glimpse_px: 16}",
                                   "data.window=4",
                                   "prompts=[red, green, blue]",
                                   "stage_a={steps: 10, batch: 24, keystep_frames: 4, video_frames: 6}",
                                   "stage_b={steps: 10, batch: 24}",
                                   "stage_c.steps=10"};
  // At the shipped rates, two runs that differ only in rounding drift apart within ten steps.
  for (const char* stage : {"stage_a", "stage_b", "stage_c", "presence"})
    sets.push_back(fmt::format("{}.learning_rate=5e-5", stage));
  if (!shipped.model.image_weights.empty()) sets.emplace_back("model.image_weights=tests/fixtures/models/resnet");
  if (!shipped.model.text_weights.empty()) sets.emplace_back("model.text_weights=tests/fixtures/models/bert");
  if (shipped.answers_questions()) {
    sets.push_back(fmt::format("vidlm={{language_model: tests/fixtures/language/{}, frames: 4, answer_tokens: 4}}",
                               shipped.vidlm.language_model.contains("VL") ? "qwen2_vl" : "llama"));
    for (const char* stage : {"finder", "alignment", "whole_video", "clip"})
      sets.push_back(fmt::format("vidlm.{}={{steps: 4, epochs: 0}}", stage));
  }
  return draw_settings<Recipe>(load_recipe({name, sets}), Key());
}

std::vector<Json> train_recipe(const std::string& name, const std::string& device) {
  const Scratch scratch;
  ToySource toy(8);
  const TrainingJob job{shrink_recipe(name, device), 0, ToySource::phases(), {all_of(toy)}, {}, {}, scratch.path()};
  Trainer(job).train();
  if (job.recipe.answers_questions()) {
    std::vector<Lesson> lessons;
    for (const size_t index : every_index(toy)) {
      const Keystep keystep = toy.get_sequence_info(index)->keysteps[2];
      lessons.push_back({&toy,
                         index,
                         {{kDescribeVideo, "A toy.", kWholeVideoTag},
                          {kDescribeClip, keystep.text, kClipTag, TimeSpan{keystep.start_s, keystep.end_s}}}});
    }
    VidlmTrainer(job).train(lessons, {});
  }
  return read_log_without_timings(scratch / "log.jsonl");
}

class Recipes : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Shipped, Recipes, testing::ValuesIn(asset_names("recipes")), [](const auto& test) {
  std::string name = test.param;
  std::ranges::replace(name, '-', '_');
  return name;
});

void expect_similar_losses(const std::vector<Json>& actual, const std::vector<Json>& expected) {
  ASSERT_GE(expected.size(), 30);
  ASSERT_EQ(actual.size(), expected.size());
  std::map<std::string, int> outlier_counts;
  for (const auto& [actual_line, expected_line] : std::views::zip(actual, expected)) {
    double max_error = 0;
    for (const auto& [name, loss] : expected_line.at("losses").items()) {
      const double difference = actual_line.at("losses").at(name).get<double>() - loss.get<double>();
      max_error = std::max(max_error, std::abs(difference) / (1 + std::abs(loss.get<double>())));
    }
    EXPECT_LT(max_error, 0.25) << actual_line << " and " << expected_line;
    // These two stages drop words at random, and the devices' generators differ.
    const std::string stage = expected_line.at("stage");
    if (max_error > 0.01 && stage != "vidlm.finder" && stage != "vidlm.alignment") ++outlier_counts[stage];
  }
  // Rounding can flip an argmax in an untrained encoder, which moves the losses of that step alone.
  EXPECT_THAT(outlier_counts, testing::Each(testing::Pair(testing::_, testing::Le(2))));
}

TEST_P(Recipes, HaveTheLossesOfTheCpuOnCuda) {
  if (!torch::cuda::is_available()) GTEST_SKIP() << "there is no CUDA device";
  expect_similar_losses(train_recipe(GetParam(), "cuda"), train_recipe(GetParam(), "cpu"));
}

TEST_P(Recipes, HaveTheSameLossesWithTheGpusShapesAndOperations) {
  const std::vector<Json> expected = train_recipe(GetParam(), "cpu");
  const GpuCodePathGuard guard;
  expect_similar_losses(train_recipe(GetParam(), "cpu"), expected);
}

}  // namespace
}  // namespace vitreo
