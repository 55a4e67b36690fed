#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "data/label_table.h"

namespace vitreo {

/// Counts from which the phase metrics follow. Tallies of videos add up to that of a set.
struct PhaseTally {
  static constexpr std::array kOverlapPercents = {10, 25, 50};

  PhaseTally() = default;

  /// Frames whose true label is empty are left out.
  PhaseTally(std::span<const Segment> truth, std::span<const Segment> predicted);

  PhaseTally& operator+=(const PhaseTally& other);

  /// The `phase` block of metrics.json. docs/evaluation.md defines each figure.
  Json summary() const;

  std::map<std::pair<std::string, std::string>, double> confusion;  ///< Frames, by true and predicted label.
  double videos = 0;
  double edit_sum = 0;
  double mean_f1_sum = 0;
  double segments = 0;  ///< True and predicted together.
  std::array<double, kOverlapPercents.size()> matches{};
};

}  // namespace vitreo
