#include "trainer/language/frozen_linear.h"

#include <torch/torch.h>

#include "trainer/kernels/cpu_product.h"

namespace vitreo {
namespace {

constexpr int64_t kMostRowsUnwidened = 48;
constexpr int64_t kWidenedAtOnce = 1 << 21;

/// A widened copy is made a part at a time, so that it stays in the cache.
std::vector<Tensor> parts_of(const Tensor& weight, torch::Dtype type) {
  if (weight.dtype() == type || !weight.is_cpu()) return {weight};
  return weight.split(std::max<int64_t>(kWidenedAtOnce / weight.size(1), 1));
}

Tensor product(const Tensor& x, const Tensor& weight, torch::Dtype type) {
  if (x.is_cpu() && x.size(0) <= kMostRowsUnwidened && weight.dtype() == torch::kBFloat16 &&
      can_multiply_by_bf16(x.size(1))) {
    Tensor out = torch::empty({x.size(0), weight.size(0)});
    multiply_by_bf16(x.contiguous().const_data_ptr<float>(), x.size(0), x.size(1),
                     static_cast<const uint16_t*>(weight.const_data_ptr()), weight.size(0), out.data_ptr<float>());
    return out;
  }
  std::vector<Tensor> outputs = parts_of(weight, type);
  for (Tensor& part : outputs) part = x.to(type).mm(part.to(type).t());
  return (outputs.size() == 1 ? outputs[0] : torch::cat(outputs, 1)).to(torch::kFloat32);
}

/// Keeps neither the input nor a widened copy of the weights for the backward pass.
struct FrozenProduct : torch::autograd::Function<FrozenProduct> {
  static Tensor forward(torch::autograd::AutogradContext* context, const Tensor& x, const Tensor& weight,
                        torch::Dtype type) {
    context->saved_data["weight"] = weight;
    context->saved_data["type"] = type;
    return product(x, weight, type);
  }

  static torch::autograd::tensor_list backward(torch::autograd::AutogradContext* context,
                                               const torch::autograd::tensor_list& gradients) {
    const torch::Dtype type = context->saved_data["type"].toScalarType();
    Tensor sum;
    int64_t first = 0;
    for (const Tensor& part : parts_of(context->saved_data["weight"].toTensor(), type)) {
      const Tensor term = gradients[0].narrow(1, first, part.size(0)).to(type).mm(part.to(type)).to(torch::kFloat32);
      sum = sum.defined() ? sum.add_(term) : term;
      first += part.size(0);
    }
    return {sum, {}, {}};
  }
};

}  // namespace

FrozenLinear::FrozenLinear(const Tensor& weight, Arithmetic arithmetic)
    : weight_(
          weight.to(arithmetic.device, arithmetic.type == torch::kBFloat16 ? torch::kBFloat16 : weight.scalar_type())),
      type_(arithmetic.type) {}

FrozenLinear::FrozenLinear(Adoption& stored, const std::vector<std::pair<std::string, int64_t>>& layers, int64_t inputs,
                           Arithmetic arithmetic) {
  const bool biased = stored.has(layers[0].first + ".bias");
  std::vector<Tensor> weights;
  std::vector<Tensor> biases;
  for (const auto& [name, outputs] : layers) {
    weights.push_back(stored.take(name + ".weight", {outputs, inputs}));
    if (biased) biases.push_back(stored.take(name + ".bias", {outputs}));
  }
  *this = FrozenLinear(weights.size() == 1 ? weights[0] : torch::cat(weights), arithmetic);
  if (biased) bias_ = torch::cat(biases).to(arithmetic.device, torch::kFloat32);
}

Tensor FrozenLinear::operator()(const Tensor& x) const {
  const Tensor out = x.requires_grad() ? FrozenProduct::apply(x, weight_, type_) : product(x, weight_, type_);
  return bias_.defined() ? out + bias_ : out;
}

}  // namespace vitreo
