#include "trainer/engine/loop.h"

#include <torch/torch.h>

#include "core/file_lock.h"
#include "core/heap.h"
#include "core/interruption.h"
#include "core/log.h"
#include "core/ranks.h"
#include "trainer/data/data_loader.h"
#include "trainer/distributed/batch_shard.h"
#include "trainer/engine/checkpoint.h"
#include "trainer/engine/metric_logger.h"
#include "trainer/models/device.h"
#include "trainer/models/normalise.h"

namespace vitreo {
namespace {

constexpr int kMaxStepsPerLogLine = 20;
constexpr int kMinLogLineCount = 10;
constexpr double kWarmUpFraction = 0.05;

double get_learning_rate(const Schedule& settings, int step) {
  const double progress = (step + 0.5) / settings.steps;
  return settings.learning_rate *
         std::min(progress / kWarmUpFraction, 0.5 + 0.5 * std::cos(std::numbers::pi * progress));
}

void set_training_mode(const Task& task, bool is_training) {
  for (const auto& learner : task.learners) learner->train(is_training);
}

/// With batch norm local to each rank, this makes the ranks' running statistics, and so their models, identical.
void average_buffers_over_ranks(const Task& task) {
  if (ranks::get_world_size() == 1 || is_batch_norm_synchronized()) return;
  for (const auto& learner : task.learners) {
    for (const Tensor& buffer : learner->buffers()) {
      if (buffer.is_floating_point()) buffer.copy_(sum_over_ranks(buffer) / ranks::get_world_size());
    }
  }
}

bool is_validation_due(const StageRun& stage, int64_t steps_done) {
  const auto count_checks = [&](int64_t step) { return step * stage.validation_checks / stage.settings.steps; };
  return count_checks(steps_done) > count_checks(steps_done - 1);
}

std::optional<double> run_validation(const Task& task, MetricLogger& logger) {
  const torch::NoGradGuard no_gradients;
  average_buffers_over_ranks(task);
  if (!task.validate) return std::nullopt;
  synchronize_stream(task.get_device());
  const Stopwatch watch;
  set_training_mode(task, false);
  const std::optional<double> error = task.validate();
  set_training_mode(task, true);
  // Machines may round differently, and all must choose the same weights.
  std::array root_error = {ranks::is_root_rank() ? error.value_or(0) : 0};
  ranks::all_reduce_sum(root_error);
  logger.exclude_time(watch.seconds());
  return error ? std::optional(root_error[0]) : std::nullopt;
}

void run_steps(const StageRun& stage, const Task& task, StepRunner& runner, Checkpoint& checkpoint) {
  const int step_count = stage.settings.steps;
  const int steps_per_log_line = std::clamp(step_count / kMinLogLineCount, 1, kMaxStepsPerLogLine);
  Progress progress(stage.name, step_count, "steps", checkpoint.steps_done);
  MetricLogger logger(stage, checkpoint.steps_done);
  DataLoader loader(task.make_batch, {stage.key, checkpoint.steps_done, step_count, stage.prefetch_count,
                                      task.get_device(), task.move_window});
  std::string summary;
  Stopwatch since_saved;
  const OrderlyStop shutdown;
  for (int step = checkpoint.steps_done; step < step_count; ++step) {
    runner.limit_queued_steps();
    const Stopwatch data_wait;
    const std::optional<TrainingBatch> batch = loader.get_next_batch();
    logger.add_data_wait(data_wait.seconds());

    // Each rank has its own dropout.
    torch::manual_seed(stage.key.child("step", step).child("torch", ranks::get_rank()).bits());
    const double learning_rate = get_learning_rate(stage.settings, step);
    if (batch) logger.add_step(runner.run_step(*batch, learning_rate), batch->sample_count);

    const int steps_done = ++checkpoint.steps_done;
    const auto error = is_validation_due(stage, steps_done) ? run_validation(task, logger) : std::nullopt;
    if (error) checkpoint.offer(*error);
    const bool is_stopping = shutdown.is_wanted();
    if (steps_done % steps_per_log_line == 0 || steps_done == step_count || error || is_stopping) {
      summary = logger.flush(steps_done, learning_rate, error);
      if (steps_done == step_count || is_stopping || since_saved.seconds() >= stage.checkpoint_every_s) {
        checkpoint.save();
        since_saved = {};
      }
    }
    if (is_stopping) shutdown.stop();
    tidy_heap();
    progress.advance(1, summary);
  }
}

}  // namespace

int run_stage(const StageRun& stage, const Task& task) {
  const auto stage_lock = ranks::on_first<FileLock>(fs::path(stage.checkpoint).replace_extension(".lock"));
  std::vector<Tensor> parameters;
  for (const auto& learner : task.learners) parameters.append_range(learner->parameters());
  Optimiser optimiser(parameters, stage.settings.weight_decay, stage.optimiser);
  Checkpoint checkpoint(stage, task, optimiser);
  if (task.prepare && checkpoint.steps_done < stage.settings.steps)
    task.prepare(static_cast<double>(checkpoint.steps_done) / stage.settings.steps);

  set_training_mode(task, true);
  StepRunner runner(task, parameters, optimiser);
  run_steps(stage, task, runner, checkpoint);
  set_training_mode(task, false);
  return checkpoint.chosen_step();
}

Validator make_loss_validator(Task task, Key key, int batch_count) {
  return [task = std::move(task), key, batch_count, is_prepared = false]() mutable -> std::optional<double> {
    if (task.prepare && !std::exchange(is_prepared, true)) task.prepare(0);
    std::vector<Tensor> totals;
    for (int i = 0; i < batch_count; ++i) {
      torch::manual_seed(key.child("torch", i).bits());
      if (const auto batch = load_batch(task.make_batch, {key.child("batch", i)}, task.get_device()))
        totals.push_back(sum_losses(task.compute_losses(*batch).losses));
    }
    return totals.empty() ? std::nullopt : std::optional(torch::stack(totals).mean().item<double>());
  };
}

}  // namespace vitreo
