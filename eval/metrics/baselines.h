#pragma once

#include <span>

#include "data/label_table.h"

namespace vitreo {

/// Predictors that never see a picture, fitted to the training labels.
class Baselines {
 public:
  void learn(const LabelTable& labels);

  /// What was learnt, to be stored with a run.
  Json fitted();

  /// The commonest training phase at each percentile of elapsed time.
  static LabelTable time_only(const Json& fitted, size_t frames);

  /// The training medians of jaw closure and distance.
  static LabelTable constant(const Json& fitted, size_t frames);

 private:
  static constexpr size_t kPercentiles = 100;
  std::array<std::map<std::string, size_t>, kPercentiles> phase_counts_;
  std::map<std::string, std::vector<float>> values_;
};

}  // namespace vitreo
