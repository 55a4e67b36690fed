#pragma once

#include "trainer/weights/tensors.h"

namespace vitreo {

/// Where a frozen model lives, and the type of its products. Everything between them is fp32.
struct Arithmetic {
  torch::Device device;
  torch::Dtype type;
};

/// A linear layer that never learns. Its weights stay in the type that they were published in.
class FrozenLinear {
 public:
  FrozenLinear() = default;

  /// Takes the layers of these names and numbers of outputs as one, whose outputs are theirs in turn.
  FrozenLinear(Adoption& stored, const std::vector<std::pair<std::string, int64_t>>& layers, int64_t inputs,
               Arithmetic arithmetic);
  FrozenLinear(const Tensor& weight, Arithmetic arithmetic);

  /// [row, input] to [row, output]
  Tensor operator()(const Tensor& x) const;

  const Tensor& weight() const { return weight_; }

 private:
  Tensor weight_, bias_;
  torch::Dtype type_ = torch::kFloat32;
};

}  // namespace vitreo
