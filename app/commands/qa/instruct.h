#pragma once

#include "data/remote/chat.h"

namespace vitreo {

struct InstructOptions {
  std::string data;
  fs::path out;
  uint64_t seed = 0;
  std::optional<double> test_share;  ///< Of simulated eyes.
  fs::path filter;                   ///< A run with the phase `surgical`.
  Endpoint endpoint;
};

/// Writes SVU-31K records about a dataset, and returns a line that sums them up.
std::string instruct(const InstructOptions& options);

}  // namespace vitreo
