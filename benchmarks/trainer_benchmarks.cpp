// Single steps of the `paper` recipe on batches that are in memory. benchmarks/peers/steps.py takes the same in
// PyTorch.
#include <benchmark/benchmark.h>
#include <torch/torch.h>

#include "core/log.h"
#include "core/parallel/threads.h"
#include "trainer/data/preprocessing.h"
#include "trainer/data/targets.h"
#include "trainer/engine/optimiser.h"
#include "trainer/models/model.h"
#include "trainer/tasks/losses.h"
#include "trainer/weights/pretrained.h"

namespace vitreo {
namespace {

Recipe paper(const std::string& change) {
  set_thread_budget(0);
  return draw_settings<Recipe>(load_recipe({"paper", {"model.text_weights=''", change}}), Key());
}

/// Sets the counter to the median of all steps but the first, in milliseconds.
void time_steps(benchmark::State& state, const torch::nn::Module& learner, const std::function<Tensor()>& loss) {
  Optimiser optimiser(learner.parameters(), 0.01, OptimiserKind::adamw);
  optimiser.set_learning_rate(1e-4);
  std::vector<double> times_ms;
  while (state.KeepRunning()) {
    const Stopwatch watch;
    loss().backward();
    optimiser.step(5);
    learner.parameters()[0].cpu();  // waits for a GPU
    times_ms.push_back(1000 * watch.seconds());
  }
  std::sort(times_ms.begin() + 1, times_ms.end());
  state.counters["value"] = times_ms[times_ms.size() / 2];
}

void stage_a(benchmark::State& state) {
  const Recipe recipe = paper("stage_c.online=false");
  const Model model(recipe, 5, read_pretrained(recipe.model), Key());
  const Tensor images = to_unit_range(torch::randint(256, {8, 336, 336, 3}, torch::kUInt8).to(model.device()));
  const Tensor texts = torch::randn({8, 512}, model.device());
  time_steps(state, *model.image,
             [&] { return contrastive_loss(model.image->forward(images, {}).embedding, texts, 0.5); });
}

void stage_c(benchmark::State& state) {
  const Model model(paper("model.image_weights=''"), 5, {}, Key());
  const int64_t frames = state.range();
  const Tensor features = torch::randn({1, frames, 2 * model.features_per_sensor()}, model.device()).transpose(1, 2);
  const Tensor targets = torch::rand({1, frames, kTargets}, model.device());
  const Tensor phases = torch::randint(5, {1, frames}, model.device());
  const Tensor present = torch::ones({1, 1, frames}, model.device());
  time_steps(state, *model.temporal.at(Sight::offline), [&] {
    const TemporalModel::Output output = model.over_time(Sight::offline, features, present);
    Losses errors;
    add_regression_losses(errors, output.estimates.transpose(1, 2), targets, 1, 1);
    return segmentation_loss(output.phase_logits, phases, present) + errors[0].second + errors[1].second;
  });
}

BENCHMARK(stage_a)->Iterations(4);
BENCHMARK(stage_c)->Arg(180)->Arg(900)->Arg(5400)->Iterations(8);

}  // namespace
}  // namespace vitreo
