#include "trainer/tasks/losses.h"

#include <torch/torch.h>

#include "trainer/data/targets.h"
#include "trainer/models/encoder.h"

namespace vitreo {
namespace {

constexpr double kTemperature = 0.1;
constexpr double kAlignmentSoftness = 0.1;
constexpr double kAlignmentScale = 0.01;
constexpr double kSmoothingWeight = 0.15;
constexpr double kSmoothingLimit = 16;

Tensor similarities(const Tensor& a, const Tensor& b) {
  using torch::nn::functional::normalize;
  return normalize(a).matmul(normalize(b).t()) / kTemperature;
}

/// Soft-DTW (Cuturi and Blondel, 2017) of [..., row, column] costs. It is -softness times the log of a sum over all
/// paths, and the paths within a row are a running sum, so it takes one step for each row rather than for each cell.
Tensor alignment_cost(const Tensor& costs) {
  const Tensor gains = costs.to(torch::kFloat64) / -kAlignmentSoftness;
  const Tensor through = gains.cumsum(-1);
  Tensor paths = through.select(-2, 0);
  for (int64_t row = 1; row < costs.size(-2); ++row) {
    const Tensor entering =
        torch::cat({paths.slice(-1, 0, 1), torch::logaddexp(paths.slice(-1, 1), paths.slice(-1, 0, -1))}, -1);
    paths = through.select(-2, row) + (entering - (through - gains).select(-2, row)).logcumsumexp(-1);
  }
  return (-kAlignmentSoftness * paths.select(-1, -1)).to(costs.dtype());
}

/// An L1 loss in which open, partly closed and closed jaws each count a third.
Tensor jaw_loss(const Tensor& predicted, const Tensor& closure) {
  const Tensor known = ~closure.isnan();
  const Tensor thirds =
      torch::one_hot((3 * closure.nan_to_num(0)).clamp(0, 2).to(torch::kLong), 3) * known.unsqueeze(-1);
  // The added frames keep a lone example of its third from carrying a whole batch.
  const Tensor weights = (thirds / (thirds.flatten(0, -2).sum(0) + 3.0)).sum(-1);
  return weighted_mean((predicted - closure.nan_to_num(0)).abs(), weights);
}

}  // namespace

Tensor weighted_mean(const Tensor& values, const Tensor& weights) {
  return (values * weights).sum() / weights.sum().clamp_min(1e-6);
}

Tensor contrastive_loss(const Tensor& a, const Tensor& b, double forward) {
  const Tensor logits = similarities(a, b);
  return -(forward * logits.log_softmax(1) + (1 - forward) * logits.log_softmax(0)).diagonal().mean();
}

Tensor make_membership(const Tensor& owners, int64_t parent_count, torch::Dtype type) {
  return (torch::arange(parent_count, owners.options()).unsqueeze(1) == owners).to(type);
}

Tensor multiple_instance_loss(const Tensor& clips, const Tensor& texts, const Tensor& owners) {
  const Tensor scores = similarities(clips, texts).exp() * (owners >= 0);  // [clip, text]; at most e^10
  const Tensor own = make_membership(owners, clips.size(0), scores.scalar_type());
  const Tensor matched = (scores * own).sum(1);
  const Tensor clip_with_any_text = scores.sum(1);
  const Tensor own_texts_with_any_clip = own.matmul(scores.sum(0));
  return -(matched / (clip_with_any_text + own_texts_with_any_clip - matched)).log().mean();
}

Tensor simclr_loss(const Tensor& first, const Tensor& second) {
  const Tensor views = torch::cat({first, second});
  const Tensor itself = torch::eye(views.size(0), views.options().dtype(torch::kBool));
  return -similarities(views, views).masked_fill(itself, -1e9).log_softmax(1).roll(first.size(0), 1).diagonal().mean();
}

Tensor order_loss(const Tensor& frames, const Tensor& texts) {
  const Tensor costs = -similarities(texts, frames).log_softmax(1);
  const Tensor both = kAlignmentScale * alignment_cost(torch::stack({costs, costs.flip(0)}));
  return both[0] + 0.5 * (both[0] - both[1]).relu();
}

Tensor triplet_loss(const Tensor& anchors, const Tensor& positives, const Tensor& negatives) {
  return (1 - torch::cosine_similarity(anchors, positives) + torch::cosine_similarity(anchors, negatives).relu())
      .mean();
}

Tensor segmentation_loss(const Tensor& logits, const Tensor& phases, const Tensor& present) {
  const Tensor log_p = logits.log_softmax(2);
  const Tensor labels = phases.nan_to_num(0).to(torch::kLong).unsqueeze(1).expand({logits.size(0), -1, -1, -1});
  const Tensor surprise = -log_p.gather(2, labels).squeeze(2).sum(0);
  const Tensor jumps =
      (log_p.slice(3, 1) - log_p.detach().slice(3, 0, -1)).square().clamp_max(kSmoothingLimit).mean(2).sum(0);
  return weighted_mean(surprise, ~phases.isnan()) +
         kSmoothingWeight * weighted_mean(jumps, present.squeeze(1).slice(1, 1));
}

Tensor phase_loss(const Tensor& logits, const Tensor& phases) {
  return weighted_mean(-logits.log_softmax(1).gather(1, phases.nan_to_num(0).to(torch::kLong).unsqueeze(1)).squeeze(1),
                       ~phases.isnan());
}

Tensor masked_l1(const Tensor& predicted, const Tensor& target) {
  return weighted_mean((predicted - target.nan_to_num(0)).abs(), ~target.isnan());
}

void add_regression_losses(Losses& losses, const Tensor& estimates, const Tensor& targets, double jaw_weight,
                           double distance_weight) {
  losses.emplace_back("jaw", jaw_weight * jaw_loss(estimates.select(-1, 0), targets.select(-1, kJawClosure)));
  losses.emplace_back("distance", distance_weight * masked_l1(estimates.select(-1, 1),
                                                              squeeze_distance(targets.select(-1, kDistanceUm))));
}

Tensor cell_weights(const Tensor& position_px, int64_t cells, int64_t stride_px) {
  const Tensor cell = ((position_px + 0.5) / stride_px - 0.5).clamp(0, cells - 1).unsqueeze(-1);
  return (1 - (torch::arange(cells, position_px.options()) - cell).abs()).relu().nan_to_num(0);
}

Tensor location_loss(const Tensor& logits, const Tensor& weights) {
  return weighted_mean(-logits.log_softmax(-1), weights);
}

}  // namespace vitreo
