#include "trainer/engine/optimiser.h"

#include <fmt/format.h>
#include <torch/torch.h>

namespace vitreo {
namespace {

constexpr double kMuonMomentum = 0.95;

/// Output layers and tables of embeddings do better with AdamW.
bool suits_muon(const Tensor& parameter) {
  return parameter.dim() > 1 && parameter.size(0) >= 8 && parameter.size(0) <= 2048;
}

/// Brings every singular value near 1, by Newton-Schulz iteration.
Tensor orthogonalised(const Tensor& matrix) {
  if (matrix.size(0) > matrix.size(1)) return orthogonalised(matrix.t()).t();
  Tensor x = matrix / (matrix.norm() + 1e-7);
  for (int round = 0; round < 5; ++round) {
    const Tensor gram = x.mm(x.t());
    x = torch::addmm(x, torch::addmm(gram, gram, gram, -4.775, 2.0315), x, 3.4445);
  }
  return x;
}

}  // namespace

void Optimiser::orthogonal_step(Slot& slot, const Tensor& excess) const {
  const Tensor gradient = std::exchange(slot.parameter.mutable_grad(), {}) / excess;
  slot.mean.lerp_(gradient, 1 - kMuonMomentum);
  const Tensor step = orthogonalised(gradient.lerp(slot.mean, kMuonMomentum).flatten(1));
  // This scale makes the step as large as AdamW's usually is, so that one learning rate serves both.
  const double scale = 0.2 * std::sqrt(std::max(step.size(0), step.size(1)));
  slot.parameter.addcmul_(step.reshape(gradient.sizes()).add(slot.parameter, weight_decay_ / scale), learning_rate_,
                          -scale);
}

Optimiser::Optimiser(const std::vector<torch::Tensor>& parameters, double weight_decay, OptimiserKind kind)
    : learning_rate_(torch::zeros({}, parameters.at(0).device())), weight_decay_(weight_decay), kind_(kind) {
  for (const torch::Tensor& parameter : parameters) {
    slots_.push_back(
        {parameter, torch::zeros_like(parameter), torch::zeros_like(parameter), torch::zeros({}, parameter.options())});
  }
}

void Optimiser::step(double max_norm) {
  const torch::NoGradGuard no_gradients;
  std::vector<torch::Tensor> all_gradients;
  for (const Slot& slot : slots_) {
    if (slot.parameter.grad().defined()) all_gradients.push_back(slot.parameter.grad());
  }
  const torch::Tensor excess = (torch::stack(torch::_foreach_norm(all_gradients)).norm() / max_norm).clamp_min(1);

  for (Slot& slot : slots_) {
    if (kind_ == OptimiserKind::muon && slot.parameter.grad().defined() && suits_muon(slot.parameter))
      orthogonal_step(slot, excess);
  }
  for (const bool decays : {false, true}) {
    std::array<std::vector<torch::Tensor>, 5> lists;
    auto& [parameters, gradients, means, square_means, steps] = lists;
    for (Slot& slot : slots_) {
      if (!slot.parameter.grad().defined() || (slot.parameter.dim() > 1) != decays) continue;
      parameters.push_back(slot.parameter);
      gradients.push_back(std::exchange(slot.parameter.mutable_grad(), {}));
      means.push_back(slot.mean);
      square_means.push_back(slot.square_mean);
      steps.push_back(slot.steps);
    }
    if (parameters.empty()) continue;
    torch::_foreach_add_(steps, 1);
    torch::_fused_adamw_(parameters, gradients, means, square_means, {}, steps, learning_rate_, 0.9, 0.99,
                         decays ? weight_decay_ : 0, 1e-8, false, false, excess);
  }
}

Tensors Optimiser::state() const {
  Tensors state;
  for (size_t i = 0; i < slots_.size(); ++i) {
    state[fmt::format("adamw.{}.mean", i)] = slots_[i].mean;
    state[fmt::format("adamw.{}.square_mean", i)] = slots_[i].square_mean;
    state[fmt::format("adamw.{}.steps", i)] = slots_[i].steps;
  }
  return state;
}

}  // namespace vitreo
