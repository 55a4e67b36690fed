#pragma once

#include "data/label_table.h"
#include "eval/metrics/fine_tally.h"
#include "eval/metrics/phase_tally.h"

namespace vitreo {

/// Sums from which the errors of one quantity follow.
class ErrorTally {
 public:
  /// `bin` is the range of true values that the frame falls in, or negative for none.
  void add(double truth, double predicted, int bin = -1);
  ErrorTally& operator+=(const ErrorTally& other);

  bool empty() const { return sums_[kCount] == 0; }
  double mae() const { return sums_[kError] / sums_[kCount]; }

  /// The mean of the MAEs of the bins that have frames; null if none has.
  Json balanced_mae() const;

  /// 0 if either side is constant.
  double pearson() const;

 private:
  enum Sum : uint8_t { kCount, kError, kX, kY, kXX, kYY, kXY, kSums };
  static constexpr size_t kBins = 5;
  std::array<double, kSums> sums_{};
  std::array<std::array<double, 2>, kBins> bins_{};  ///< Frames and summed error.
};

/// All that the metrics need to know about one video, or about a set of them.
struct Tally {
  Tally() = default;

  /// Scores the columns that both tables have. `name` is for messages: tables of different lengths or times, or a
  /// missing prediction for a value that exists, are an InputError.
  Tally(const LabelTable& truth, const LabelTable& predicted, const std::string& name);

  Tally& operator+=(const Tally& other);

  /// A block of metrics.json: `phase`, `jaw_closure` and `distance`, each if there was something to score.
  Json summary() const;

  PhaseTally phase;
  ErrorTally jaw_closure;
  ErrorTally distance;
  ErrorTally distance_um;
  FineTally fine;
};

Tally total_of(std::span<const Tally> videos);

/// 95% bootstrap intervals over videos, as [low, high], for the figures directly inside each part of the summary.
Json bootstrap_intervals(std::span<const Tally> videos);

}  // namespace vitreo
