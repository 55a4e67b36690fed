#include "eval/metrics/fine_tally.h"

#include <algorithm>
#include <cmath>

#include "data/vocabulary.h"
#include "eval/metrics/presence.h"

namespace vitreo {
namespace {

constexpr double kOpenBelow = 0.65;
constexpr double kSameMomentS = 1;

/// When the jaws close, and when they open. An edit, or a stretch without forceps, is neither.
std::array<std::vector<double>, 2> jaw_moments(const LabelTable& truth, const std::vector<double>& closures) {
  const std::vector<double> known = truth.numbers("jaw_closure");
  const std::vector<double> cuts = truth.numbers("cut");
  const std::vector<double> times_s = truth.numbers("time_s");
  std::array<std::vector<double>, 2> moments;
  std::optional<bool> closed;
  for (size_t row = 0; row < closures.size(); ++row) {
    if (std::isnan(known[row]) || cuts[row] == 1) closed.reset();
    if (std::isnan(known[row]) || (closures[row] >= kOpenBelow && closures[row] <= kShutAbove)) continue;
    const bool now = closures[row] > kShutAbove;
    if (closed.value_or(now) != now) moments.at(now ? 0 : 1).push_back(times_s[row]);
    closed = now;
  }
  return moments;
}

}  // namespace

FineTally::FineTally(const LabelTable& truth, const LabelTable& predicted) {
  const auto both_have = [&](const char* column) { return truth.has(column) && predicted.has(column); };
  if (both_have("distance_um")) add_distances(truth, predicted);
  if (both_have("jaw_closure") && truth.has("time_s")) add_moments(truth, predicted);
  add_presence(truth, predicted);
  const bool has_tips = both_have("tip_x_px");
  for (size_t row = 0; has_tips && row < truth.rows(); ++row) {
    const auto error = [&](const char* column) { return predicted.number(column, row) - truth.number(column, row); };
    if (const double px = std::hypot(error("tip_x_px"), error("tip_y_px")); !std::isnan(px)) means_[kTipError].add(px);
  }
}

void FineTally::add_distances(const LabelTable& truth, const LabelTable& predicted) {
  const auto true_um = truth.numbers("distance_um");
  const auto stated_um = predicted.numbers("distance_um");
  const auto lows_um = predicted.numbers("distance_low_um");
  const auto highs_um = predicted.numbers("distance_high_um");
  const auto tip_rows = truth.numbers("oct_tip_row");
  const auto surface_rows = truth.numbers("oct_surface_row");
  const auto losses_db = truth.numbers("oct_loss_db");
  const bool has_rows = truth.has("oct_tip_row");
  for (size_t row = 0; row < true_um.size(); ++row) {
    const double error = stated_um[row] - true_um[row];
    if (std::isnan(error)) continue;
    if (const double width = highs_um[row] - lows_um[row]; !std::isnan(width)) {
      means_[kCovered].add(lows_um[row] <= true_um[row] && true_um[row] <= highs_um[row] ? 1 : 0);
      means_[kIntervalWidth].add(width);
    }
    const size_t bin = std::ranges::upper_bound(kHeightsUm, std::max(true_um[row], 0.0)) - kHeightsUm.begin() - 1;
    if (bin >= kBins) continue;
    means_.at(kError + bin).add(std::abs(error));
    means_.at(kBias + bin).add(error);
    if (bin >= kNearBins || !has_rows) continue;
    const bool in_scan = !std::isnan(tip_rows[row] + surface_rows[row]) && !(losses_db[row] >= kBlindingLossDb);
    means_[kInScan].add(in_scan ? 1 : 0);
    means_.at((in_scan ? kErrorInScan : kErrorOutOfScan) + bin).add(std::abs(error));
  }
}

void FineTally::add_moments(const LabelTable& truth, const LabelTable& predicted) {
  const auto real = jaw_moments(truth, truth.numbers("jaw_closure"));
  auto stated = jaw_moments(truth, predicted.numbers("jaw_closure"));
  for (size_t kind = 0; kind < 2; ++kind) {
    const auto means = std::span(means_).subspan(kMoments + 3 * kind, 3);
    means[1].count += static_cast<double>(stated.at(kind).size());
    // Both lists are in order of time. Those before the present moment that are still unused lie on a stack.
    std::vector<double> earlier;
    auto later = std::span(stated.at(kind));
    for (const double time_s : real.at(kind)) {
      for (; !later.empty() && later[0] <= time_s; later = later.subspan(1)) earlier.push_back(later[0]);
      const double before_s = earlier.empty() ? INFINITY : std::abs(time_s - earlier.back());
      const double after_s = later.empty() ? INFINITY : later[0] - time_s;
      const bool found = std::min(before_s, after_s) <= kSameMomentS;
      means[0].add(found ? 1 : 0);
      if (!found) continue;
      ++means[1].sum;
      means[2].add(std::min(before_s, after_s));
      if (before_s <= after_s) {
        earlier.pop_back();
      } else {
        later = later.subspan(1);
      }
    }
  }
}

void FineTally::add_presence(const LabelTable& truth, const LabelTable& predicted) {
  const auto add_decisions = [&](size_t slot, const std::vector<double>& labels, const char* column) {
    for (const auto& [label, confidence] : std::views::zip(labels, predicted.numbers(column))) {
      if (std::isnan(label + confidence)) continue;
      means_.at(slot + (label > 0 ? 0 : 1)).add((confidence >= kPresenceThreshold) == (label > 0) ? 1 : 0);
    }
  };
  const PresenceLabels labels = get_presence_labels(truth);
  add_decisions(kPresence, labels.instrument, "instrument_confidence");
  add_decisions(kPresence + 2, labels.forceps, "forceps_confidence");
  add_decisions(kPresence + 4, std::vector<double>(truth.rows(), 1), "in_domain_confidence");
}

FineTally& FineTally::operator+=(const FineTally& other) {
  for (size_t slot = 0; slot < kSlots; ++slot) {
    means_.at(slot).sum += other.means_.at(slot).sum;
    means_.at(slot).count += other.means_.at(slot).count;
  }
  return *this;
}

Json FineTally::mean_of_near_bins(Slot first) const {
  Mean mean;
  for (const Mean& bin : std::span(means_).subspan(first, kNearBins)) {
    if (bin.count > 0) mean.add(bin.value());
  }
  return mean.value();
}

void FineTally::add_to(Json& block) const {
  if (means_[kInScan].count > 0) {
    block["distance"].update({{"share_in_scan", means_[kInScan].value()},
                              {"mae_um_in_scan", mean_of_near_bins(kErrorInScan)},
                              {"mae_um_out_of_scan", mean_of_near_bins(kErrorOutOfScan)}});
  }
  if (means_[kCovered].count > 0)
    block["distance"].update(
        {{"coverage_90", means_[kCovered].value()}, {"interval_um", means_[kIntervalWidth].value()}});
  for (size_t bin = 0; bin < kBins; ++bin) {
    if (means_.at(kError + bin).count == 0) continue;
    block["distance"]["by_height"].push_back({{"from_um", kHeightsUm.at(bin)},
                                              {"to_um", bin + 1 < kBins ? Json(kHeightsUm.at(bin + 1)) : Json()},
                                              {"frames", std::llround(means_.at(kError + bin).count)},
                                              {"mae_um", means_.at(kError + bin).value()},
                                              {"bias_um", means_.at(kBias + bin).value()}});
  }
  for (size_t kind = 0; kind < 2; ++kind) {
    const auto means = std::span(means_).subspan(kMoments + 3 * kind, 3);
    if (means[0].count == 0) continue;
    block[kind == 0 ? "grasp" : "release"] = {
        {"recall", means[0].value()}, {"precision", means[1].value()}, {"offset_s", means[2].value()}};
  }
  size_t slot = kPresence;
  for (const char* name :
       {"instrument_recall", "instrument_specificity", "forceps_recall", "forceps_specificity", "in_domain_recall"}) {
    if (const Mean& mean = means_.at(slot++); mean.count > 0) block["presence"][name] = mean.value();
  }
  if (means_[kTipError].count > 0) block["tip"] = {{"error_px", means_[kTipError].value()}};
}

}  // namespace vitreo
