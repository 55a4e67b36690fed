#pragma once

#include "core/files.h"
#include "core/settings/config.h"

namespace vitreo {

struct SweepOptions {
  ConfigChoice experiment;
  fs::path out;
  std::string data;
  fs::path split;
};

/// Trains each variant with each seed, scores it on each test domain, and writes results.csv and report.html. Several
/// processes may run one sweep at once; each takes the runs that no other has.
void sweep(const SweepOptions& options);

}  // namespace vitreo
