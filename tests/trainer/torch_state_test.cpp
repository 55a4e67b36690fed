#include "trainer/torch_state.h"

#include <ATen/autocast_mode.h>
#include <torch/torch.h>

#include "core/parallel/threads.h"
#include "tests/support/scratch.h"
#include "tests/support/toy_job.h"

namespace vitreo {
namespace {

Json read_torch_settings() {
  return {{"threads", torch::get_num_threads()},
          {"autocast", at::autocast::is_autocast_enabled(c10::kCPU)},
          {"autocast_dtype", c10::toString(at::autocast::get_autocast_dtype(c10::kCPU))},
          {"autocast_cache", at::autocast::is_autocast_cache_enabled()},
          {"default_dtype", c10::toString(c10::get_default_dtype_as_scalartype())},
          {"cudnn_attention", at::globalContext().userEnabledCuDNNSDP()},
          {"cudnn_tf32", at::globalContext().allowTF32CuDNN()}};
}

TEST(TorchStateGuard, LoadingAndPredictingNeitherChangeNorDependOnTheCallersState) {
  const Scratch scratch;
  ToySource source(2);
  const TrainingJob job = toy_job(source, scratch.path(),
                                  {"stage_a={steps: 1, batch: 8}", "stage_b.steps=0", "stage_c.steps=1",
                                   "precision=fp32", "model.image_weights=tests/fixtures/models/resnet"});
  Trainer(job).train();
  const auto predict_confidences = [&](const Predictor& predictor) {
    return predictor.predict(source, 0, kToyScanWindow).at(Method::microscope).numbers("phase_confidence");
  };
  const std::vector<double> expected = predict_confidences(Predictor(job.recipe, job.phases, weights_of(job.folder)));

  torch::manual_seed(7);
  const at::Tensor expected_draw = torch::rand({4}, torch::kFloat32);
  torch::manual_seed(7);
  torch::set_num_threads(get_thread_budget() + 1);
  at::autocast::set_autocast_enabled(c10::kCPU, true);
  at::autocast::set_autocast_dtype(c10::kCPU, torch::kFloat16);
  at::autocast::set_autocast_cache_enabled(true);
  c10::set_default_dtype(caffe2::TypeMeta::Make<double>());
  const Json settings = read_torch_settings();

  std::optional<Predictor> predictor;
  {
    const TorchStateGuard guard;
    predictor.emplace(job.recipe, job.phases, weights_of(job.folder));
  }
  EXPECT_EQ(read_torch_settings(), settings);
  {
    const TorchStateGuard guard(job.recipe);
    EXPECT_THAT(predict_confidences(*predictor), testing::Pointwise(testing::DoubleNear(2e-4), expected));
  }
  EXPECT_EQ(read_torch_settings(), settings);
  EXPECT_TRUE(torch::rand({4}, torch::kFloat32).equal(expected_draw));

  at::autocast::set_autocast_enabled(c10::kCPU, false);
  c10::set_default_dtype(caffe2::TypeMeta::Make<float>());
}

}  // namespace
}  // namespace vitreo
