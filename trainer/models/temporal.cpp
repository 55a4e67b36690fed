// Within the model, tensors are [sequence, time, channel], so that each convolution is one matrix product.
#include "trainer/models/temporal.h"

#include <fmt/format.h>
#include <torch/torch.h>

namespace vitreo {

using torch::Tensor;

/// Without a dilation, the kernel is a single tap.
torch::nn::Conv1d TemporalModel::convolution(const std::string& name, int64_t in, int64_t out, int64_t dilation) {
  const auto options = torch::nn::Conv1dOptions(in, out, dilation > 0 ? 3 : 1).dilation(std::max<int64_t>(dilation, 1));
  return register_module(name, torch::nn::Conv1d(options));
}

TemporalModel::TemporalModel(const ModelSettings& settings, int64_t features, int64_t phases, Sight sight)
    : sight_(sight), dropout_(settings.dropout) {
  const int64_t channels = settings.temporal_channels;
  for (int s = 0; s <= settings.refinements; ++s) {
    Stage& stage = stages_.emplace_back();
    stage.in = convolution(fmt::format("stage{}_in", s), s == 0 ? features : phases, channels);
    const int layers = settings.temporal_layers - (s == 0 ? 0 : 1);
    for (int i = 0; i < layers; ++i) {
      Layer& layer = stage.layers.emplace_back();
      const std::string name = fmt::format("stage{}_layer{}", s, i);
      const int64_t rising = int64_t{1} << i;
      const int64_t falling = s == 0 ? int64_t{1} << (layers - 1 - i) : 0;
      if (s == 0) layer.dilated.push_back(convolution(name + "_falling", channels, channels, falling));
      layer.dilated.push_back(convolution(name + "_rising", channels, channels, rising));
      layer.mix = convolution(name + "_mix", channels * std::ssize(layer.dilated), channels);
      reach_ += std::max(rising, falling);
    }
    stage.out = convolution(fmt::format("stage{}_out", s), channels, phases);
  }
  regress_hidden_ = convolution("regress_hidden", features + channels, channels, settings.temporal_layers > 0 ? 1 : 0);
  regress_out_ = convolution("regress_out", channels, settings.encoders == EncoderKind::detailed ? 3 : 2);
  reach_ = (reach_ + 1) * (sight == Sight::online ? 2 : 1);
}

TimeKernel TemporalModel::kernel_of(const torch::nn::Conv1d& layer) const {
  if (layer->weight.size(2) == 1) return {layer->weight, layer->bias, {0}};
  const int64_t dilation = layer->options.dilation()->at(0);
  const int64_t middle = sight_ == Sight::online ? -dilation : 0;
  return {layer->weight, layer->bias, {middle - dilation, middle, middle + dilation}};
}

/// Nothing but the mix follows the two dilated convolutions, so all three are one, with half the products.
TimeKernel TemporalModel::folded(const Layer& layer) const {
  const TimeKernel first = kernel_of(layer.dilated[0]);
  const TimeKernel second = kernel_of(layer.dilated[1]);
  const int64_t channels = first.bias.size(0);
  const Tensor mix = layer.mix->weight.view({channels, 2 * channels});
  const Tensor both = torch::bmm(mix.view({channels, 2, channels}).transpose(0, 1),
                                 torch::cat({first.weight, second.weight}).view({2, channels, -1}));
  TimeKernel kernel{both.view({2, channels, channels, 3}).permute({1, 2, 0, 3}).flatten(2),
                    torch::addmv(layer.mix->bias, mix, torch::cat({first.bias, second.bias})), first.shifts};
  kernel.shifts.append_range(second.shifts);
  return kernel;
}

Tensor TemporalModel::convolve(const torch::nn::Conv1d& kernel, const Tensor& x, Memory* memory,
                               const Afterwards& afterwards) const {
  if (memory == nullptr) return convolve_in_time(x, kernel_of(kernel), afterwards);
  Tensor taps = x;
  if (kernel->weight.size(2) > 1) {
    // The ring holds each input twice, one turn apart, so that the three taps always lie evenly spaced.
    const int64_t dilation = kernel->options.dilation()->at(0);
    const int64_t turn = 2 * dilation + 1;
    const int64_t channels = x.size(2);
    const int64_t now = memory->frames % turn;
    Tensor& ring = memory->rings[kernel.get()];
    if (!ring.defined()) ring = torch::zeros({2 * turn * channels}, x.options());
    ring.as_strided({1, 2, channels}, {0, turn * channels, 1}, now * channels).copy_(x);
    taps = ring.as_strided({channels, 3}, {1, dilation * channels}, (now + 1) * channels);
  }
  return finish(torch::addmv(kernel->bias, kernel->weight.flatten(1), taps.flatten()).view({1, 1, -1}), afterwards);
}

Tensor TemporalModel::run_layers(const Stage& stage, const Tensor& input, const Tensor& present, Memory* memory) const {
  Tensor x = convolve(stage.in, input, memory, {.present = present});
  for (const Layer& layer : stage.layers) {
    const bool dual = layer.dilated.size() == 2;
    const Afterwards change{dual, is_training() ? dropout_ : 0, x, present};
    if (!dual) {
      x = convolve(layer.mix, convolve(layer.dilated[0], x, memory, {.relu = true}), memory, change);
    } else if (memory == nullptr) {
      x = convolve_in_time(x, folded(layer), change);
    } else {
      const Tensor both = torch::cat({convolve(layer.dilated[0], x, memory), convolve(layer.dilated[1], x, memory)}, 2);
      x = convolve(layer.mix, both, memory, change);
    }
  }
  return x;
}

Tensor TemporalModel::regress(const Tensor& features, const Tensor& context, Memory* memory) const {
  const auto hidden = [&] {
    if (memory != nullptr) return convolve(regress_hidden_, torch::cat({features, context}, 2), memory);
    // Apart, the many features need no gradient.
    const auto [weight, bias, shifts] = kernel_of(regress_hidden_);
    const auto weights = weight.split_with_sizes({features.size(2), context.size(2)}, 1);
    return convolve_in_time(context, {weights[1], bias, shifts},
                            {.residual = convolve_in_time(features, {weights[0], torch::zeros_like(bias), shifts})});
  };
  return convolve(regress_out_, torch::gelu(hidden()), memory);
}

TemporalModel::Output TemporalModel::forward(const Tensor& features, const Tensor& present, Memory* memory) {
  const Tensor mask = memory != nullptr ? Tensor() : present.transpose(1, 2).contiguous();
  const Tensor input = finish(features.transpose(1, 2), {.present = mask}).contiguous();
  const Tensor context = run_layers(stages_[0], input, mask, memory);
  std::vector<Tensor> logits = {convolve(stages_[0].out, context, memory)};
  for (const Stage& stage : std::span(stages_).subspan(1))
    logits.push_back(convolve(stage.out, run_layers(stage, logits.back().softmax(2), mask, memory), memory));
  const Tensor estimates = regress(input, context, memory);
  if (memory != nullptr) ++memory->frames;
  return {torch::stack(logits).transpose(2, 3), estimates.transpose(1, 2)};
}

}  // namespace vitreo
