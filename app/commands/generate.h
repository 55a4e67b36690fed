#pragma once

#include "core/files.h"
#include "core/settings/config.h"

namespace vitreo {

struct GenerateOptions {
  ConfigChoice scene{"standard", {}};
  fs::path out;
  size_t sequences = 1;
  uint64_t seed = 0;
};

void generate(const GenerateOptions& options);

struct GenerateEstimate {
  size_t frames;
  double seconds;
  double bytes;
};

/// Scales up from a sample of the real work, and writes nothing.
GenerateEstimate estimate_generate(const GenerateOptions& options);

}  // namespace vitreo
