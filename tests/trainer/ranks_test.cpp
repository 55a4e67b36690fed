#include "core/ranks.h"

#include <torch/torch.h>

#include "core/parallel/threads.h"
#include "tests/support/mpirun.h"
#include "tests/support/scratch.h"
#include "tests/support/toy_job.h"
#include "trainer/data/data_loader.h"
#include "trainer/distributed/gradient_reducer.h"
#include "trainer/engine/loop.h"
#include "trainer/tasks/stages.h"
#include "trainer/weights/safetensors.h"

namespace vitreo {
namespace {

/// The gradients of a step of each stage, and then the weights after some training, as this rank has them.
Tensors learnt_by_this_rank(const fs::path& folder) {
  ToySource source(4);
  const TrainingJob job = toy_job(source, folder,
                                  {"precision=fp32", "model={dropout: 0, batch_norm: synchronized}",
                                   "stage_a={batch: 15, clip_frames: 3, views: true, distorted_share: 0.5, steps: 3}",
                                   "stage_b={batch: 7, stretched_share: 0.5}", "stage_c.batch=3"});
  Model model(job.recipe, 3, {}, Key());
  const Recipe in_parts =
      toy_recipe({"precision=fp32",
                  fmt::format("stage_a={{batch: 12, views: true, frames_at_once: {}}}", 18 / ranks::get_world_size())});
  TaskContext context(model, job.recipe);
  TaskContext micro_batch_context(model, in_parts);
  SequenceSampler sampler(job, job.training);
  const std::array tasks = {make_video_text_task(context, sampler), make_oct_alignment_task(context, sampler),
                            make_temporal_task(context, sampler, Sight::offline),
                            make_video_text_task(micro_batch_context, sampler)};
  Tensors learnt;
  for (size_t stage = 0; stage < tasks.size(); ++stage) {
    model.eval();
    std::vector<Tensor> parameters;
    for (const auto& learner : tasks.at(stage).learners) {
      learner->train();
      parameters.append_range(learner->parameters());
    }
    GradientReducer mean(parameters, 1000);
    size_t sent_early = 0;
    const unsigned hook =
        parameters[0].register_hook([&](const Tensor& /*gradient*/) { sent_early = mean.get_sent_count(); });
    for (int step = 0; step < 3; ++step) {
      torch::manual_seed(step);
      const Task& task = tasks.at(stage);
      mean.compute_gradients(task.compute_losses(*load_batch(task.make_batch, {Key(step)}, model.device())));
      std::vector<Tensor> gradients;
      gradients.reserve(parameters.size());
      for (const Tensor& parameter : parameters)
        gradients.push_back(std::exchange(parameter.mutable_grad(), {}).flatten());
      learnt[fmt::format("gradient.{}.{}", stage, step)] = torch::cat(gradients).cpu();
    }
    parameters[0].remove_hook(hook);
    EXPECT_TRUE(ranks::get_world_size() == 1 || sent_early > 1) << "gradients travel before the backward pass ends";
  }
  const fs::path place = folder / std::to_string(ranks::get_world_size());
  run_stage({"a", job.recipe.stage_a, Key(), place.string() + ".safetensors", place.string() + ".log", 0}, tasks[0]);
  learnt.merge(under(state_of(model), "", "weights."));

  // With batch norm local to each rank, only the first rank's model is saved, so the others' must equal it.
  const Recipe local = toy_recipe({"model.batch_norm=local", "stage_a.steps=2"});
  Model local_model(local, 3, {}, Key());
  TaskContext local_context(local_model, local);
  SequenceSampler local_sampler(job, job.training);
  run_stage({"local", local.stage_a, Key(), place.string() + ".local", place.string() + ".log", 0},
            make_video_text_task(local_context, local_sampler));
  learnt.merge(under(state_of(local_model), "", "local_weights."));
  return learnt;
}

// The test below starts this one as its ranks.
TEST(Ranks, DISABLED_OneOfTwo) {
  ranks::start();
  set_thread_budget(1);
  const fs::path folder = std::getenv("VITREO_TEST_FOLDER");
  write_safetensors(folder / fmt::format("rank{}", ranks::get_rank()), {learnt_by_this_rank(folder), {}});
  ranks::finish();
}

TEST(Ranks, TwoHaveTheGradientsOfOneAndEndWithTheSameWeights) {
  const Scratch scratch;
  const std::string line = fmt::format(
      "VITREO_TEST_FOLDER='{}' {} '{}' --gtest_also_run_disabled_tests --gtest_filter=*OneOfTwo --gtest_brief=1",
      scratch.path(), kTwoRanks, fs::canonical("/proc/self/exe"));
  ASSERT_EQ(std::system(line.c_str()), 0);  // NOLINT(bugprone-command-processor): the test's own fixed command
  EXPECT_EQ(sha256_of_file(scratch / "rank0"), sha256_of_file(scratch / "rank1"));
  const Tensors two = read_safetensors(scratch / "rank0").tensors;
  const Tensors one = under(learnt_by_this_rank(scratch.path()), "gradient.", "gradient.");
  ASSERT_EQ(one.size(), 12);
  for (const auto& [name, gradient] : one)
    EXPECT_LT(((two.at(name) - gradient).norm() / gradient.norm()).item<double>(), 1e-3) << name;
}

}  // namespace
}  // namespace vitreo
