#include "trainer/models/layers.h"

#include <torch/torch.h>

#include "trainer/models/normalise.h"

namespace vitreo {

namespace nn = torch::nn;

namespace {

struct NormAndRelu : nn::BatchNorm2dImpl {
  using nn::BatchNorm2dImpl::BatchNorm2dImpl;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): Sequential calls it by its static type
  Tensor forward(const Tensor& x) {
    if (is_training()) num_batches_tracked += 1;
    const Tensor y = normalise(x, {weight, bias, running_mean, running_var}, is_training(), true);
    return ends_stack ? y.to(torch::kFloat32) : y;
  }

  bool ends_stack = false;
};

struct StackedConvolution : nn::Conv2dImpl {
  using nn::Conv2dImpl::Conv2dImpl;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): Sequential calls it by its static type
  Tensor forward(const Tensor& x) {
    const torch::Dtype type = is_training() ? training_type : torch::kFloat32;
    return _conv_forward(x.to(type), weight.to(type));
  }

  torch::Dtype training_type = torch::kFloat32;
};

}  // namespace

nn::Sequential convolutions(std::initializer_list<Conv> layers) {
  nn::Sequential stack;
  for (const Conv& layer : layers) {
    // Numbered as in PyTorch, where the ReLU would be a third module.
    const size_t number = stack->size() / 2 * 3;
    stack->push_back(std::to_string(number),
                     std::make_shared<StackedConvolution>(nn::Conv2dOptions(layer.in, layer.out, layer.kernel)
                                                              .stride(layer.stride)
                                                              .padding(torch::ExpandingArray<2>(layer.padding))
                                                              .dilation({layer.row_dilation, 1})
                                                              .bias(false)));
    const auto norm = std::make_shared<NormAndRelu>(layer.out);
    norm->ends_stack = &layer == std::prev(layers.end());
    stack->push_back(std::to_string(number + 1), norm);
  }
  return stack;
}

void train_convolutions_in_bf16(const nn::Module& encoder) {
  for (const auto& module : encoder.modules(false)) {
    if (auto* convolution = module->as<StackedConvolution>()) convolution->training_type = torch::kBFloat16;
  }
}

nn::Sequential perceptron(int64_t in, int64_t out) {
  return nn::Sequential(nn::Linear(in, 2 * out), nn::LayerNorm(nn::LayerNormOptions({2 * out})), nn::GELU(),
                        nn::Linear(2 * out, out));
}

Tensor expected_cell(const Tensor& weights) {
  return (weights * torch::arange(weights.size(-1), weights.options())).sum(-1);
}

Tensor foveated_offsets(int64_t count, double middle_step, double reach, torch::Device device) {
  const double half = static_cast<double>(count) / 2;
  const Tensor even = (torch::arange(count, device) + 0.5) / half - 1;
  return middle_step * half * even + (reach - middle_step * half) * even.pow(3);
}

}  // namespace vitreo
