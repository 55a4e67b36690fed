#pragma once

#include "eval/metrics/predictions.h"

namespace vitreo {

/// The results of a sweep.
struct Comparison {
  /// One variant with one seed on one test domain.
  struct Result {
    std::string variant;
    uint64_t seed;
    std::string domain;
    Method method;   ///< Stands in for the microscope's in the figures.
    Json metrics;    ///< As metrics.json has them for one source.
    double seconds;  ///< Of the whole run, with all its tests.
  };

  std::string title;
  std::vector<Result> results;
};

/// Half the width of the 95% interval of a mean, by Student's t. NaN for fewer than two values.
double mean_margin_95(const std::vector<double>& values);

/// Writes results.csv, with a row for each result; summary.csv, with means over seeds; and report.html.
void write_comparison(const fs::path& folder, const Comparison& comparison);

}  // namespace vitreo
