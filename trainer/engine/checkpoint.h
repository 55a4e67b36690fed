#pragma once

#include "trainer/engine/loop.h"
#include "trainer/engine/optimiser.h"

namespace vitreo {

/// All that a stage has done so far, and the file that keeps it. Frozen modules are no part of it.
class Checkpoint {
 public:
  /// Restores the learners and the optimiser from the stage's file, or else writes that file.
  Checkpoint(const StageRun& stage, const Task& task, const Optimiser& optimiser);

  /// Remembers the present weights if their error is the lowest yet.
  void offer(double validation_error);

  /// After the last step, the learners get the best weights first.
  void save();

  int chosen_step() const { return best_step_ > 0 ? best_step_ : steps_done; }

  int steps_done = 0;

 private:
  Tensors state() const;

  const StageRun* stage_;
  Tensors learnt_, optimiser_, best_;
  double best_error_ = std::numeric_limits<double>::max();
  int best_step_ = 0;
};

}  // namespace vitreo
