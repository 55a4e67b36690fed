#pragma once

#include "data/annotations/column_names.h"
#include "eval/metrics/tally.h"

namespace vitreo {

struct ScoreOptions {
  bool subset = false;  ///< Whether the truth may have videos without a prediction.
  fs::path phase_map;
  ColumnOverrides truth_columns;
  ColumnOverrides prediction_columns;
  double fps = 0;  ///< The rate of frame numbers and timecodes; 0 if it was not given.
};

/// Scores stored predictions against the truth. Each side is a file, a directory of files or a dataset. A file is a
/// table with Vitreo's numeric columns, or any phase file that `import` reads. Videos are paired by name, and every
/// prediction must have its truth.
std::vector<Tally> score_files(const fs::path& truth, const fs::path& predictions, const ScoreOptions& options = {});

}  // namespace vitreo
