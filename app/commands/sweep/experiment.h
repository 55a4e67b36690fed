#pragma once

#include "core/settings/config.h"
#include "eval/metrics/predictions.h"

namespace vitreo {

/// What an experiment file asks for. docs/experiments.md describes the file.
struct Experiment {
  struct Variant {
    std::string name;
    std::vector<std::string> data;
    std::vector<std::string> sets;
    Method method = Method::microscope;  ///< Whose phases are reported.
  };
  struct Domain {
    std::string name;
    std::string data;
    std::vector<std::string> scene_sets;
  };

  std::string recipe;
  std::vector<uint64_t> seeds;
  std::vector<Variant> variants;
  std::vector<Domain> domains;
};

/// A preset under assets/experiments or a file. The `sets` of the choice apply to every variant, and `own_data` stands
/// wherever it says `$data`.
Experiment read_experiment(const ConfigChoice& choice, const std::string& own_data);

}  // namespace vitreo
