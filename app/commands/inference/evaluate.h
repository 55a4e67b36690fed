#pragma once

#include "app/runs/run.h"
#include "data/spoilt_scans.h"
#include "eval/report/evaluation.h"

namespace vitreo {

struct EvalOptions {
  fs::path run;
  fs::path out;
  std::vector<std::string> data;  ///< The run's own held-out data if empty.
  std::vector<std::string> sets;  ///< `device=...`, `prompts=...`, and `scene.<key>=...` for live sources.
  std::optional<Spoiling> scans;
  TextScoring text;
  bool held_out_only = false;  ///< Restricts each dataset in `data` to the sequences that the run held out.
};

/// Returns the metrics. An eye that the run was trained on is an InputError.
Json evaluate(const EvalOptions& options);

void refuse_trained_eyes(const Run& run, const DatasetSubset& subset);

/// Writes predictions/ into `out`.
std::vector<Evaluation> predict_and_tally(const fs::path& out, const Run& run,
                                          const std::vector<DatasetSubset>& subsets, const TextScoring& text = {});

}  // namespace vitreo
