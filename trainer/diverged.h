#pragma once

#include "core/error.h"

namespace vitreo {

/// A stage's loss or weights stopped being finite. Its last good checkpoint and the earlier stages are kept.
class Diverged : public Failure {
 public:
  Diverged(const std::string& stage, const std::string& what, int step)
      : Failure("{0}: {1} is not finite by step {2}; run the command again with a lower {3}.learning_rate", stage, what,
                step, stage.substr(0, stage.find("_online"))) {}
};

}  // namespace vitreo
