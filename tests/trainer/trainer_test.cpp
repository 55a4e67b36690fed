#include "trainer/trainer.h"

#include <torch/torch.h>

#include "data/spoilt_scans.h"
#include "eval/metrics/tally.h"
#include "tests/support/scratch.h"
#include "tests/support/toy_job.h"
#include "tests/support/training_log.h"
#include "trainer/diverged.h"
#include "trainer/engine/loop.h"
#include "trainer/engine/optimiser.h"
#include "trainer/models/resnet.h"
#include "trainer/models/small_encoders.h"
#include "trainer/tasks/gradient_cache.h"
#include "trainer/tasks/losses.h"
#include "trainer/tasks/refinement.h"
#include "trainer/tasks/text_losses.h"
#include "trainer/weights/pretrained.h"
#include "trainer/weights/safetensors.h"

namespace vitreo {
namespace {

float value(const Tensor& scalar) { return scalar.item<float>(); }

TrainingBatch make_empty_batch(const BatchRequest& /*request*/) { return {}; }

TEST(Losses, ContrastiveLossesMatchClosedForms) {
  // Matches have cosine 1 and the three others 0, so each logit gap is 10.
  const Tensor basis = torch::eye(4, torch::kFloat64);
  EXPECT_NEAR(value(contrastive_loss(basis, 5 * basis, 0.75)), std::log(1 + 3 * std::exp(-10)), 1e-8);
  EXPECT_NEAR(value(contrastive_loss(basis, torch::ones_like(basis), 1)), std::log(4), 1e-6);
  // With one text a clip, MIL-NCE holds a match against the rest of its row and of its column.
  EXPECT_NEAR(value(multiple_instance_loss(basis, basis, torch::arange(4))), std::log(1 + 6 * std::exp(-10)), 1e-8);
  EXPECT_NEAR(value(triplet_loss(basis, basis, -basis)), 0, 1e-6);
  EXPECT_NEAR(value(triplet_loss(basis, basis.roll(1, 0), basis)), 2, 1e-6);
}

TEST(Losses, SimClrAndOrderMatchClosedForms) {
  const Tensor basis = torch::eye(3, torch::kFloat64);
  EXPECT_NEAR(value(simclr_loss(basis, basis)), std::log(1 + 4 * std::exp(-10)), 1e-8);
  // Each mismatched cell costs 10. The best path in reverse order meets two of them, and its rivals three.
  EXPECT_NEAR(value(order_loss(basis, basis)), 0, 1e-5);
  EXPECT_NEAR(value(order_loss(basis, basis.flip(0))), 0.2 + 0.5 * 0.2, 1e-4);
}

TEST(Losses, SegmentationAddsTruncatedSmoothingAndSkipsMissingLabels) {
  const Tensor logits = torch::tensor({{0.0, 0.0}, {0.0, 30.0}}, torch::kFloat32).view({1, 1, 2, 2});
  const Tensor phases = torch::tensor({{0.0, kMissing}}, torch::kFloat32);
  const double smoothing = (16 + std::pow(std::log(2), 2)) / 2;
  EXPECT_NEAR(value(segmentation_loss(logits, phases, torch::ones({1, 1, 2}))), std::log(2) + 0.15 * smoothing, 1e-5);

  const Tensor guess = torch::tensor({1.0, 5.0}, torch::requires_grad());
  masked_l1(guess, torch::tensor({3.0, kMissing})).backward();
  EXPECT_TRUE(guess.grad().equal(torch::tensor({-1.0, 0.0})));
}

TEST(Optimiser, MatchesLibTorchsAdamWWithClipping) {
  const Tensor ours = torch::randn({3, 4}, torch::requires_grad());
  const Tensor theirs = ours.detach().clone().requires_grad_();
  Optimiser optimiser({ours}, 0.1);
  torch::optim::AdamW reference({theirs}, torch::optim::AdamWOptions(0.05).betas({0.9, 0.99}).weight_decay(0.1));
  for (const double scale : {30.0, 0.01, 2.0, 0.1}) {
    reference.zero_grad();
    for (const Tensor& weights : {ours, theirs}) (scale * weights.pow(3)).sum().backward();
    torch::nn::utils::clip_grad_norm_(theirs, 5);
    reference.step();
    optimiser.set_learning_rate(0.05);
    optimiser.step(5);
  }
  EXPECT_TRUE(ours.allclose(theirs, 1e-4, 1e-5));
}

TEST(Training, EveryStageLearnsWhatItShould) {
  const Scratch scratch;
  ToySource toy(24);
  const TrainingJob job = toy_job(toy, scratch.path(), {"stage_a.steps=220", "stage_b.steps=150", "stage_c.steps=80"});
  Trainer(job).train();

  ToySource unseen(6, 1);
  const Predictor predictor(job.recipe, job.phases, scratch / "model.safetensors");
  std::map<Method, Tally> tallies;
  for (size_t index = 0; index < unseen.size(); ++index) {
    for (const auto& [method, table] : predictor.predict(unseen, index, kToyScanWindow))
      tallies[method] += Tally(unseen.get_sequence_info(index)->labels, table, "toy");
  }
  EXPECT_GT(tallies[Method::zero_shot].summary()["phase"]["accuracy"], 0.9);
  EXPECT_GT(tallies[Method::microscope].summary()["phase"]["accuracy"], 0.95);
  EXPECT_GT(tallies[Method::online].summary()["phase"]["accuracy"], 0.9);
  EXPECT_LT(tallies[Method::microscope].summary()["jaw_closure"]["mae"], 0.12);  // guessing gives 0.25
  // The toy's distance shows in its B-scans alone.
  EXPECT_LT(tallies[Method::microscope_oct].distance_um.mae(), 0.4 * tallies[Method::microscope].distance_um.mae());
}

TEST(Training, ADetailedModelTakesEitherSensorAndKnowsHowSureItIs) {
  const Scratch scratch;
  ToySource toy(24);
  ToySource validation(8, 2);
  TrainingJob job = toy_job(toy, scratch.path(),
                            {"model={encoders: detailed, width: 4}", "optimiser=muon",
                             "validation={checks: 1, batches: 1}", "stage_a={steps: 150, phase_supervision: 1}",
                             "stage_b={steps: 200, hard_negatives: 1}", "stage_c={steps: 60, online: false}"});
  job.validation = {all_of(validation)};
  Trainer(job).train();

  const Predictor predictor(job.recipe, job.phases, scratch / "model.safetensors");
  const auto unseen = std::make_shared<ToySource>(8, 1);
  const auto score = [&](SampleSource& source, Method method) {
    Tally tally;
    for (size_t i = 0; i < source.size(); ++i)
      tally +=
          Tally(source.get_sequence_info(i)->labels, predictor.predict(source, i, kToyScanWindow).at(method), "toy");
    return tally.summary();
  };
  const Json alone = score(*unseen, Method::microscope);
  EXPECT_LT(alone["tip"]["error_px"], 2);
  EXPECT_NEAR(alone["distance"]["coverage_90"], 0.9, 0.08);
  const double guess_um = alone["distance"]["mae_um"];
  for (const Method method : {Method::microscope_oct, Method::oct}) {
    const Json distance = score(*unseen, method)["distance"];
    EXPECT_LT(distance["mae_um"], 0.3 * guess_um);
    EXPECT_LT(distance["interval_um"], 0.5 * alone["distance"]["interval_um"].get<double>());
  }
  for (const Spoiling spoiling : {Spoiling::blank, Spoiling::noise})
    EXPECT_NEAR(score(*with_spoilt_scans(unseen, spoiling), Method::microscope_oct)["distance"]["mae_um"], guess_um,
                0.1 * guess_um);
  EXPECT_GT(score(*with_spoilt_scans(unseen, Spoiling::shuffled), Method::microscope_oct)["distance"]["mae_um"],
            guess_um);
}

TEST(Optimiser, MuonStepsAlikeInEveryDirection) {
  const Tensor weights = torch::zeros({8, 32}, torch::requires_grad());
  Optimiser optimiser({weights}, 0, OptimiserKind::muon);
  (weights * torch::randn({8, 32}) * torch::logspace(-1.5, 0, 8).unsqueeze(1)).sum().backward();
  optimiser.set_learning_rate(1);
  optimiser.step(5);
  const Tensor lengths = torch::linalg_svdvals(weights.detach()) / (0.2 * std::sqrt(32));
  EXPECT_GT(value(lengths.min()), 0.6);
  EXPECT_LT(value(lengths.max()), 1.25);
}

TEST(Training, AResumedRunEqualsAnUnbrokenOne) {
  const Scratch scratch;
  const std::vector<std::string> sets = {"device=cpu",       "data.window=2",    "validation={checks: 4, batches: 1}",
                                         "stage_a.steps=50", "stage_b.steps=45", "stage_c.steps=45"};
  ToySource toy(12);
  ToySource others(2, 1);
  const auto train = [&](const char* folder) {
    TrainingJob job = toy_job(toy, scratch / folder, sets);
    job.validation = {all_of(others)};
    Trainer(job).train();
  };
  train("unbroken");

  // The window moves through the videos during each stage, so a source that breaks stops the stage part-way.
  int interruptions = 0;
  for (; interruptions < 20; ++interruptions) {
    toy.frames_until_failure = 9 * ToySource::kFrames;
    try {
      train("broken");
      break;
    } catch (const Failure& failure) {
      EXPECT_STREQ(failure.what(), "the toy source broke down");
    }
  }
  EXPECT_GE(interruptions, 3);
  for (const char* run : {"broken", "unbroken"}) fs::remove_all(scratch / run / "tensorboard");  // tells the time
  EXPECT_EQ(ignore_log_timings(contents_of(scratch / "broken"), scratch / "broken"),
            ignore_log_timings(contents_of(scratch / "unbroken"), scratch / "unbroken"));
}

TEST(Training, TheWeightsThatValidateBestAreKept) {
  const Scratch scratch;
  const auto layer = std::make_shared<torch::nn::LinearImpl>(1, 1);
  const StageRun stage{
      "stage_a", toy_recipe({"stage_a.steps=8"}).stage_a, Key(), scratch / "checkpoint", scratch / "log", 0, 4};
  std::vector<float> seen;
  const Task task{{layer},
                  make_empty_batch,
                  [&](const TrainingBatch&) { return StepOutput{{{"down", layer->weight.sum()}}}; },
                  [&] {
                    seen.push_back(value(layer->weight));
                    return std::array{3.0, 1.0, 2.0, 4.0}.at(seen.size() - 1);
                  }};
  EXPECT_EQ(run_stage(stage, task), 4);
  EXPECT_EQ(value(layer->weight), seen.at(1));
  EXPECT_LT(seen.at(3), seen.at(1));
}

TEST(Training, FramesReadForEachBatchTeachAsFramesKeptDo) {
  const Scratch scratch;
  ToySource toy(3);
  for (const char* gigabytes : {"0", "1"}) {
    Trainer(toy_job(toy, scratch / gigabytes,
                    {"device=cpu", "stage_a.steps=3", "stage_b.steps=3", "stage_c.steps=3",
                     std::string("data.memory_gb=") + gigabytes}))
        .train();
  }
  EXPECT_EQ(sha256_of_file(scratch / "0/model.safetensors"), sha256_of_file(scratch / "1/model.safetensors"));
}

TEST(Training, ABatchInPartsHasTheGradientsOfTheWhole) {
  GlimpseEncoder encoder(toy_recipe({}).model);
  encoder.eval();  // batch norm would see the parts
  const Tensor images = torch::rand({7, 3, 64, 64});
  std::vector<Tensor> gradients;
  for (const MicroBatchPlan plan : {MicroBatchPlan{1, 1}, {3, 1}, {4, 3}}) {
    encoder.zero_grad();
    const auto [encoded, finish_backward] = encode_with_gradient_cache(encoder, images, {}, plan);
    (contrastive_loss(encoded.embedding, encoded.embedding.roll(1, 0), 0.5) + encoded.location_logits.square().mean())
        .backward();
    if (finish_backward)
      finish_backward(
          [](const auto& outputs, const auto& of_outputs) { torch::autograd::backward(outputs, of_outputs); });
    gradients.push_back(encoder.parameters()[0].grad().clone());
  }
  EXPECT_TRUE(gradients[0].allclose(gradients[1], 1e-3, 1e-6));
  EXPECT_TRUE(gradients[0].allclose(gradients[2], 1e-3, 1e-6));
}

TEST(MicroBatches, FillTheMemoryOfAGpuAndRecomputeLittle) {
  constexpr int64_t kUnlimited = 1'000'000;
  EXPECT_THAT(plan_micro_batches(768, kUnlimited, 1100, true), testing::FieldsAre(1, 1));
  EXPECT_THAT(plan_micro_batches(768, kUnlimited, 580, true), testing::FieldsAre(8, 6));
  EXPECT_THAT(plan_micro_batches(768, 32, 580, true), testing::FieldsAre(24, 1));
  EXPECT_THAT(plan_micro_batches(768, kUnlimited, 32, false), testing::FieldsAre(24, 1));
  for (int64_t capacity = 2; capacity < 800; ++capacity) {
    const auto [count, retained_count] = plan_micro_batches(768, kUnlimited, capacity, true);
    ASSERT_THAT(retained_count, testing::AllOf(testing::Ge(1), testing::Le(count)));
    ASSERT_LE(retained_count * ((768 + count - 1) / count), capacity);
  }
}

TEST(MicroBatches, AResNetsEstimateCoversWhatItsBackwardPassKeeps) {
  const Recipe recipe = toy_recipe({"model.image_weights=tests/fixtures/models/resnet"});
  const Tensors weights = under(read_pretrained(recipe.model).tensors, "image.resnet.");
  // At 64 px the stem's output has 32 x 32 cells, and each later layer has a quarter of the one before.
  int64_t convolution_outputs = weights.at("conv1.weight").size(0) * 32 * 32;
  for (const auto& [name, weight] : under(weights, "layer")) {
    if (weight.dim() == 4) convolution_outputs += weight.size(0) * (256 >> (2 * (name[0] - '1')));
  }
  const int64_t estimate = ResNet(weights, "resnet").count_saved_values(64) - int64_t{3} * 64 * 64;
  EXPECT_THAT(estimate, testing::AllOf(testing::Gt(1.8 * convolution_outputs), testing::Lt(3 * convolution_outputs)));
}

TEST(Losses, PaddedTextsChangeNoLoss) {
  torch::manual_seed(0);
  const Tensor frames = torch::randn({1, 3, 2, 8});
  const Tensor parents = torch::randn({3, 8});
  const Tensor children = torch::randn({8, 8});
  const Tensor owners = torch::tensor({0, 0, 1, 2, 2, -1, -1, -1});
  for (const Level level : {Level::clip, Level::keystep}) {
    const auto compute_loss = [&](int64_t child_count) {
      return value(sum_losses(text_losses(
          {level, frames, parents, children.slice(0, 0, child_count), owners.slice(0, 0, child_count)}, 0)));
    };
    EXPECT_NEAR(compute_loss(8), compute_loss(5), 1e-5);
  }
}

TEST(Refinement, JitteredBoundariesReturnToWhereTheEmbeddingsChange) {
  torch::manual_seed(0);
  const Tensor segments = torch::arange(400).floor_divide(40);
  const Tensor embeddings = torch::one_hot(segments) + 0.15 * torch::randn({400, 10});
  const Tensor phases = segments.to(torch::kFloat32);
  phases.slice(0, 190, 215).fill_(kMissing);
  const auto wrong = [&](const Tensor& labels) {
    return value((labels.nan_to_num(-1) != phases.nan_to_num(-1)).sum());
  };
  const Tensor jittered = jitter_boundaries(phases, 8, Key());
  EXPECT_GT(wrong(jittered), 15);
  EXPECT_EQ(wrong(refine_boundaries(jittered, embeddings, 8)), 0);
  EXPECT_EQ(wrong(refine_boundaries(jittered, embeddings, 0)), wrong(jittered));
}

TEST(Training, ALossOrAGradientThatIsNotFiniteStopsItAndIsNotSaved) {
  for (const bool in_loss : {true, false}) {
    const Scratch scratch;
    const auto layer = std::make_shared<torch::nn::LinearImpl>(1, 1);
    const StageRun stage{
        "stage_a", toy_recipe({"stage_a.steps=5"}).stage_a, Key(), scratch / "checkpoint", scratch / "log", 0};
    const auto loss = [&] { return in_loss ? layer->weight.sum() * kMissing : (0 * layer->weight).sqrt().sum(); };
    const Task task{{layer}, make_empty_batch, [&](const TrainingBatch&) { return StepOutput{{{"odd", loss()}}}; }};
    EXPECT_THAT([&] { run_stage(stage, task); },
                testing::ThrowsMessage<Diverged>(HasSubstr(
                    fmt::format("{} is not finite by step 1; run the command again with a lower stage_a.learning_rate",
                                in_loss ? "the odd loss" : "a weight"))));
    EXPECT_TRUE(read_safetensors(stage.checkpoint).tensors.at("learner0.weight").isfinite().all().item<bool>());
  }
}

}  // namespace
}  // namespace vitreo
