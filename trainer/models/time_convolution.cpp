#include "trainer/models/time_convolution.h"

#include <torch/torch.h>

#include "trainer/kernels/processor.h"
#include "trainer/kernels/time_product.h"
#include "trainer/models/device.h"

namespace vitreo {
namespace {

using torch::Tensor;
using torch::autograd::AutogradContext;
using torch::autograd::tensor_list;

float* get_floats_or_null(const Tensor& tensor) { return tensor.defined() ? tensor.data_ptr<float>() : nullptr; }
Tensor plain(const Tensor& tensor) { return tensor.defined() ? tensor.contiguous() : tensor; }

TimeProduct product_of(AutogradContext& context, const Tensor& x, const Tensor& weight) {
  auto& saved = context.saved_data;
  return {x.size(0),
          x.size(1),
          x.size(2),
          weight.size(0),
          saved["shifts"].toIntVector(),
          saved["relu"].toBool(),
          static_cast<float>(saved["dropout"].toDouble())};
}

struct FusedConvolution : torch::autograd::Function<FusedConvolution> {
  static Tensor forward(AutogradContext* context, const Tensor& x, const Tensor& weight, const Tensor& bias,
                        const std::optional<Tensor>& residual, const std::vector<int64_t>& shifts,
                        const Afterwards* then) {
    context->saved_data = {
        {"shifts", shifts}, {"relu", then->relu}, {"dropout", then->dropout}, {"residual", residual.has_value()}};
    Tensor y = torch::empty({x.size(0), x.size(1), weight.size(0)});
    const Tensor gates = torch::empty({y.numel() / kLanes}, torch::kUInt8);
    const auto seed = then->dropout > 0 ? torch::randint(int64_t{1} << 32, {}, torch::kLong).item<int64_t>() : 0;
    product_of(*context, x, weight)
        .forward(get_floats_or_null(x), get_floats_or_null(weight), get_floats_or_null(bias),
                 get_floats_or_null(plain(then->residual)), get_floats_or_null(plain(then->present)),
                 static_cast<uint32_t>(seed), get_floats_or_null(y), gates.data_ptr<uint8_t>());
    context->save_for_backward({x, weight, gates});
    return y;
  }

  static tensor_list backward(AutogradContext* context, const tensor_list& gradients) {
    const tensor_list saved = context->get_saved_variables();
    const Tensor& x = saved[0];
    const Tensor& weight = saved[1];
    const TimeProduct product = product_of(*context, x, weight);
    const Tensor gradient = gradients[0].contiguous();
    const Tensor of_sums = torch::empty_like(gradient);
    tensor_list of = {context->needs_input_grad(0) ? torch::empty_like(x) : Tensor(),
                      torch::empty_like(weight),
                      torch::empty({product.outs}),
                      context->saved_data["residual"].toBool() ? gradient : Tensor(),
                      {},
                      {}};
    product.pass_gates(get_floats_or_null(gradient), saved[2].data_ptr<uint8_t>(), get_floats_or_null(of_sums));
    if (of[0].defined())
      product.input_gradient(get_floats_or_null(of_sums), get_floats_or_null(weight), get_floats_or_null(of[0]));
    product.weight_gradients(get_floats_or_null(of_sums), get_floats_or_null(x), get_floats_or_null(of[1]),
                             get_floats_or_null(of[2]));
    return of;
  }
};

}  // namespace

Tensor finish(Tensor sums, const Afterwards& afterwards) {
  if (afterwards.relu) sums = sums.relu();
  if (afterwards.dropout > 0) sums = torch::dropout(sums, afterwards.dropout, true);
  if (afterwards.residual.defined()) sums = sums + afterwards.residual;
  return afterwards.present.defined() ? sums * afterwards.present : sums;
}

Tensor convolve_in_time(const Tensor& x, const TimeKernel& kernel, const Afterwards& afterwards) {
  const auto& [weight, bias, shifts] = kernel;
  if (!uses_gpu_code_path(x.device()) && has_avx2() && x.scalar_type() == torch::kFloat32 &&
      weight.size(0) % kPanel == 0 && (weight.size(1) % kPanel == 0 || !x.requires_grad())) {
    const Tensor& residual = afterwards.residual;
    return FusedConvolution::apply(x.contiguous(), weight.contiguous(), bias,
                                   residual.defined() ? std::optional(residual) : std::nullopt, shifts, &afterwards);
  }
  if (shifts.size() == 1) return finish(torch::linear(x, weight.squeeze(2), bias), afterwards);
  // Taps that would reach only padding are left out.
  std::vector<Tensor> frames;
  std::vector<Tensor> taps;
  for (int64_t tap = 0; tap < std::ssize(shifts); ++tap) {
    if (std::abs(shifts[tap]) >= x.size(1)) continue;
    frames.push_back(shifts[tap] == 0 ? x : torch::constant_pad_nd(x, {0, 0, -shifts[tap], shifts[tap]}));
    taps.push_back(weight.select(2, tap));
  }
  return finish(torch::linear(torch::cat(frames, 2), torch::cat(taps, 1), bias), afterwards);
}

}  // namespace vitreo
