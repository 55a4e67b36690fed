#pragma once

#include <array>
#include <span>

#include "data/label_table.h"

namespace vitreo {

/// Sums behind the detailed metrics of jaws, distance, the tip and presence. Tallies of videos add up to that of a set.
class FineTally {
 public:
  FineTally() = default;

  /// The tables must be aligned. Figures whose columns either lacks are left out.
  FineTally(const LabelTable& truth, const LabelTable& predicted);

  FineTally& operator+=(const FineTally& other);

  /// Adds to a block of metrics.json. docs/evaluation.md defines each figure.
  void add_to(Json& block) const;

 private:
  struct Mean {
    void add(double value) {
      sum += value;
      ++count;
    }
    Json value() const { return count > 0 ? Json(sum / count) : Json(); }

    double sum = 0;
    double count = 0;
  };

  static constexpr std::array<double, 8> kHeightsUm = {0, 200, 400, 600, 800, 1000, 2000, 1e9};
  static constexpr size_t kBins = kHeightsUm.size() - 1;
  static constexpr size_t kNearBins = 5;

  /// Where each mean, or each run of them, lies in `means_`.
  enum Slot : uint8_t {
    kCovered,
    kIntervalWidth,
    kTipError,
    kInScan,
    kPresence,                 // the recall and specificity of an instrument and of forceps, and the recall of surgery
    kMoments = kPresence + 5,  // for grasps and then releases: found, true among the predicted, and the offset
    kError = kMoments + 6,
    kBias = kError + kBins,
    kErrorInScan = kBias + kBins,
    kErrorOutOfScan = kErrorInScan + kNearBins,
    kSlots = kErrorOutOfScan + kNearBins
  };

  void add_distances(const LabelTable& truth, const LabelTable& predicted);
  void add_moments(const LabelTable& truth, const LabelTable& predicted);
  void add_presence(const LabelTable& truth, const LabelTable& predicted);
  Json mean_of_near_bins(Slot first) const;

  std::array<Mean, kSlots> means_{};
};

}  // namespace vitreo
