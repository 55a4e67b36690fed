#pragma once

#include "app/sources/sources.h"

namespace vitreo {

struct TrainOptions {
  ConfigChoice recipe{"demo", {}};  ///< Its sets may include `scene.<key>=...` for live sources.
  fs::path out;
  std::vector<std::string> data;
  uint64_t seed = 0;
  fs::path split;

  /// If given, live operations and checkpoints are kept here for other runs to use too, and the run is not scored.
  fs::path shared;
};

Recipe recipe_of(const TrainOptions& options);

/// The recipe and the sources, after every check that needs no device.
Json describe_training(const TrainOptions& options);

/// What a run would hold out of one of its datasets.
DatasetSubset held_out_of(const TrainOptions& options, const std::string& dataset);

/// Shows the first training operation in preview.png, trains, and scores the held-out eyes. Returns the metrics, which
/// are null if nothing was held out. With several folds, it does so for each and scores them together.
Json train(const TrainOptions& options);

}  // namespace vitreo
