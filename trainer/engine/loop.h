#pragma once

#include "core/files.h"
#include "trainer/engine/task.h"

namespace vitreo {

struct StageRun {
  std::string name;
  Schedule settings;
  Key key;
  fs::path checkpoint;  ///< Holds the stage's progress and, in the end, its result.
  fs::path log;
  double checkpoint_every_s;
  int validation_checks = 1;
  OptimiserKind optimiser = OptimiserKind::adamw;
  int prefetch_count = 0;  ///< See DataLoader.
};

/// The one training loop. It goes on from the checkpoint if there is one, and leaves the learners with the weights that
/// did best on validation data, or else the last. Returns the step of those weights. While another process trains the
/// same checkpoint, it waits.
///
/// On a CPU with the same threads, a resumed stage ends with the same weights as an unbroken one.
int run_stage(const StageRun& stage, const Task& task);

/// The mean total loss of `task` on `batch_count` batches that are the same at every call.
Validator make_loss_validator(Task task, Key key, int batch_count);

}  // namespace vitreo
