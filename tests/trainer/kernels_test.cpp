// The CPU's own kernels take floats, so LibTorch's operations on doubles are their reference.
#include <gtest/gtest.h>
#include <torch/torch.h>

#include "trainer/data/preprocessing.h"
#include "trainer/models/normalise.h"
#include "trainer/models/time_convolution.h"

namespace vitreo {
namespace {

using Inputs = std::vector<Tensor>;

/// The greatest relative difference, in the output and in any input's gradient, from the same function of doubles.
double gap_from_doubles(const Inputs& inputs, const std::function<Tensor(const Inputs&)>& function) {
  std::array<Inputs, 2> results;
  for (const bool doubles : {false, true}) {
    Inputs leaves;
    for (const Tensor& input : inputs)
      leaves.push_back(input.to(doubles ? torch::kFloat64 : input.scalar_type(), false, true).requires_grad_());
    const Tensor output = function(leaves);
    (output * torch::arange(output.numel()).view(output.sizes()).sin().to(torch::kBFloat16)).sum().backward();
    results.at(doubles ? 1 : 0) = {output};
    for (const Tensor& leaf : leaves) results.at(doubles ? 1 : 0).push_back(leaf.grad());
  }
  double gap = 0;
  for (size_t i = 0; i < results[0].size(); ++i)
    gap = std::max(
        ((results[0][i] - results[1][i]).norm() / results[1][i].norm().clamp_min(1e-9)).nan_to_num(1).item<double>(),
        gap);
  return gap;
}

TEST(Kernels, ConvolutionsOverTimeEqualLibTorchs) {
  torch::manual_seed(0);
  for (const int64_t time : {1, 7, 150}) {
    const Tensor present = (torch::arange(time) < torch::tensor({{time}, {time / 2 + 1}})).unsqueeze(2);
    const Inputs inputs = {torch::randn({2, time, 32}), torch::randn({48, 32, 5}), torch::randn({48}),
                           torch::randn({2, time, 48})};
    const auto convolve = [&](const Inputs& in) {
      const Tensor mask = present.to(in[0].dtype());
      return convolve_in_time(in[0], {in[1], in[2], {-70, 0, 3, 0, 200}}, {true, 0, in[3] * mask, mask});
    };
    EXPECT_LT(gap_from_doubles(inputs, convolve), 1e-5) << time;
  }
  const Tensor features = torch::randn({1, 70, 23});
  const auto of_any_width = [&](const Inputs& in) {
    return convolve_in_time(features.to(in[0].dtype()), {in[0], in[1], {-2, -1, 0}});
  };
  EXPECT_LT(gap_from_doubles({torch::randn({16, 23, 3}), torch::randn({16})}, of_any_width), 1e-5);
}

TEST(Kernels, DropoutKeepsItsShareAndItsGradientsMatch) {
  const Tensor bias = torch::ones({64}).requires_grad_();
  const auto dropped = [&] {
    return convolve_in_time(torch::zeros({1, 2000, 16}), {torch::zeros({64, 16, 1}), bias, {0}}, {.dropout = 0.3});
  };
  const Tensor y = dropped();
  y.sum().backward();
  EXPECT_NEAR((y == 0).to(torch::kFloat32).mean().item<double>(), 0.3, 0.005);
  EXPECT_LT((y[0].mean(0) - 1).abs().max().item<double>(), 0.07);
  EXPECT_TRUE(bias.grad().allclose(y[0].sum(0), 1e-4));
  EXPECT_NEAR((y * dropped()).mean().item<double>(), 1, 0.02);
}

TEST(Kernels, BatchNormEqualsLibTorchs) {
  torch::manual_seed(0);
  const auto map = [](double mean) {
    return (torch::randn({3, 24, 15, 13}) + mean).contiguous(torch::MemoryFormat::ChannelsLast);
  };
  for (const auto& [type, mean, tolerance] :
       {std::tuple(torch::kFloat32, 100, 1e-4), std::tuple(torch::kBFloat16, 1, 1e-2)}) {
    for (const bool relu : {false, true}) {
      Inputs running;
      const auto norm = [&](const Inputs& in) {
        running.push_back(torch::ones({2, 24}, in[1].dtype()));
        return normalise(in[0], {in[1], in[2], running.back()[0], running.back()[1]}, true, relu,
                         relu ? in[3] : Tensor()) +
               0 * in[3];
      };
      EXPECT_LT(
          gap_from_doubles({map(mean).to(type), torch::rand({24}) + 0.5, torch::randn({24}), map(0).to(type)}, norm),
          tolerance);
      EXPECT_TRUE(running[0].allclose(running[1].to(torch::kFloat32), 1e-4));
    }
  }
}

TEST(Kernels, BytesAreScaledInEitherLayout) {
  const Tensor gains = torch::rand({2, 3});
  const Tensor bytes = torch::randint(256, {2, 19, 17, 3}, torch::kUInt8);
  for (const Tensor& given : {bytes, bytes.permute({0, 3, 1, 2}).contiguous().permute({0, 2, 3, 1})})
    EXPECT_TRUE(to_unit_range(given, gains).allclose(bytes.permute({0, 3, 1, 2}) * gains.view({2, 3, 1, 1}) / 255));
}

}  // namespace
}  // namespace vitreo
