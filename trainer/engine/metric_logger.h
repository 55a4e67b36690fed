#pragma once

#include "core/log.h"
#include "trainer/engine/loop.h"
#include "trainer/engine/step_runner.h"
#include "trainer/engine/tensorboard.h"

namespace vitreo {

/// Writes a stage's mean losses and throughput to log.jsonl and, beside it, for TensorBoard.
class MetricLogger {
 public:
  /// Drops the stage's lines after `steps_done`, which are about to be written again, and any partly written line.
  MetricLogger(const StageRun& stage, int steps_done);

  void add_step(LossValues losses, int64_t sample_count);
  void add_data_wait(double seconds) { data_wait_s_ += seconds; }

  /// Leaves time that was not spent on training out of the throughput.
  void exclude_time(double seconds) { excluded_s_ += seconds; }

  /// Waits for the queued steps, writes their means since the last call, and returns a summary. A loss that is not
  /// finite throws Diverged.
  std::string flush(int step, double learning_rate, std::optional<double> validation_error);

 private:
  std::map<std::string, double> take_mean_losses();

  const StageRun* stage_;
  int first_step_;
  std::vector<LossValues> pending_losses_;
  int64_t sample_count_ = 0;
  double data_wait_s_ = 0;
  double excluded_s_ = 0;
  Stopwatch interval_;
  std::optional<EventFile> events_;
};

}  // namespace vitreo
