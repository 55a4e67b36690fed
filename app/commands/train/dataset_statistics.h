#pragma once

#include "app/runs/capabilities.h"

namespace vitreo {

/// What the training data holds.
struct DatasetStatistics {
  Json baselines;  ///< Where real and simulated sources mix, those of the real ones lie apart, under `real`.
  TrainingSignals signals;
  std::vector<std::string> notes;  ///< Each loss that is skipped for want of labels or text.

  /// Those of the first window. While they are held, no stage rolls them out again.
  std::vector<std::shared_ptr<const Sequence>> pinned_sequences;
};

/// Reads every real training sequence, and up to 500 of each simulated source: those that training starts with.
DatasetStatistics compute_dataset_statistics(const TrainingJob& job);

}  // namespace vitreo
