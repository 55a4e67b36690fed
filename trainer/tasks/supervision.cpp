#include "trainer/tasks/supervision.h"

#include <torch/torch.h>

#include "trainer/data/targets.h"
#include "trainer/tasks/losses.h"

namespace vitreo {
namespace {

constexpr double kMarkBlurPx2 = 4;

Tensor marks_loss(const Tensor& marks, const Tensor& targets) {
  const Tensor places = targets.slice(1, kTipX, kShadowY + 1).unflatten(1, {kMarks, 2});
  // The jaws look alike, so they are told apart by their place in the picture.
  const Tensor swapped = (targets.select(1, kJawAY) > targets.select(1, kJawBY)).view({-1, 1, 1});
  const Tensor jaws = places.slice(1, kMarkUpperJaw, kMarkShadow);
  const Tensor wanted = torch::cat(
      {places.slice(1, 0, kMarkUpperJaw), torch::where(swapped, jaws.flip(1), jaws), places.slice(1, kMarkShadow)}, 1);
  const Tensor apart_px2 =
      (marks.slice(1, kMarks).detach().unsqueeze(1) - wanted.nan_to_num(-1e3).unsqueeze(3)).square().sum(2);
  const Tensor in_view = apart_px2.amin(2, true) < 20 * kMarkBlurPx2;
  return location_loss(marks.slice(1, 0, kMarks), (-apart_px2 / kMarkBlurPx2).softmax(2) * in_view);
}

Tensor sees_loss(const Tensor& extras, const Tensor& sees, const Tensor& known) {
  return torch::binary_cross_entropy_with_logits(extras.select(1, kSeesLogit), sees.to(torch::kFloat32),
                                                 known.to(torch::kFloat32));
}

}  // namespace

Tensor spread_loss(const Tensor& distance, const Tensor& log_spread, const Tensor& targets) {
  const Tensor truth = squeeze_distance(targets.select(-1, kDistanceUm));
  const Tensor error = (distance.detach() - truth.nan_to_num(0)).abs() + 1e-3;
  return weighted_mean(error * (-log_spread).exp() + log_spread, ~truth.isnan());
}

Losses microscope_supervision(const EncoderOutput& encoded, const Tensor& targets, double weight) {
  const auto labelled = [&](const Tensor& all) { return all.slice(0, 0, targets.size(0)); };
  const bool detailed = encoded.extras.defined();
  Losses losses;
  add_regression_losses(losses, labelled(encoded.estimates), targets, 14 * weight, (detailed ? 14 : 3) * weight);
  if (encoded.location_logits.defined()) {
    const Tensor heat = labelled(encoded.location_logits);
    const auto along = [&](Target target, int64_t axis) {
      return cell_weights(targets.select(1, target), heat.size(axis), encoded.cell_px);
    };
    const Tensor tip = along(kTipY, 1).unsqueeze(2) * along(kTipX, 2).unsqueeze(1);
    losses.emplace_back("tip", 0.5 * weight * location_loss(heat.flatten(1), tip.flatten(1)));
  }
  if (!detailed) return losses;
  const Tensor extras = labelled(encoded.extras);
  losses.emplace_back("marks", weight * marks_loss(labelled(encoded.marks), targets));
  losses.emplace_back(
      "spread",
      0.3 * weight * spread_loss(labelled(encoded.estimates).select(1, 1), extras.select(1, kLogSpread), targets));
  losses.emplace_back("sees",
                      weight * sees_loss(extras, ~targets.select(1, kTipX).isnan(), targets.select(1, kKnowsTools)));
  return losses;
}

Losses oct_supervision(const EncoderOutput& encoded, const Tensor& targets, const Tensor& usable, double weight) {
  const Tensor& extras = encoded.extras;
  const Tensor shown = extras.defined() ? torch::where(usable.unsqueeze(1), targets, kMissing) : targets;
  const Tensor logits = encoded.location_logits.slice(1, 0, 2);
  const Tensor rows = cell_weights(shown.slice(1, kTipRow, kSurfaceRow + 1), logits.size(2), encoded.cell_px);
  Losses losses = {{"rows", 0.5 * weight * location_loss(logits, rows)}};
  add_regression_losses(losses, encoded.estimates, shown, weight, 6 * weight);
  if (!extras.defined()) return losses;
  const Tensor own = extras.select(1, kOwnDistance);
  losses.emplace_back("own_distance", 6 * weight * masked_l1(own, squeeze_distance(shown.select(1, kDistanceUm))));
  losses.emplace_back("spread", 0.1 * weight *
                                    (spread_loss(encoded.estimates.select(1, 1), extras.select(1, kLogSpread), shown) +
                                     spread_loss(own, extras.select(1, kOwnLogSpread), shown)));
  losses.emplace_back("sees", weight * sees_loss(extras, usable, torch::ones_like(usable)));
  return losses;
}

}  // namespace vitreo
