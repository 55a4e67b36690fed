#pragma once

#include <deque>

#include "core/parallel/thread_pool.h"
#include "trainer/data/training_batch.h"
#include "trainer/recipe.h"

namespace vitreo {

/// `data.prefetch_batches`, or its default for the device.
int get_prefetch_count(const DataSettings& settings, torch::Device device);

/// Loads one batch on this thread, and queues its copy to `device`.
std::optional<TrainingBatch> load_batch(const BatchFunction& make_batch, const BatchRequest& request,
                                        torch::Device device);

/// Yields a stage's batches in order, while later ones load on the thread pool.
class DataLoader {
 public:
  struct Options {
    Key stage_key;
    int64_t first_step;
    int64_t step_count;  ///< Of the whole stage.
    int prefetch_count;
    torch::Device device;

    /// If set, is told the progress of the oldest and the newest batch that are about to be in flight.
    std::function<void(double, double)> move_window;
  };

  DataLoader(BatchFunction make_batch, Options options);
  DataLoader(const DataLoader&) = delete;
  DataLoader& operator=(const DataLoader&) = delete;

  /// Blocks until the next step's batch is loaded, and rethrows what its loading threw.
  std::optional<TrainingBatch> get_next_batch();

 private:
  double get_progress(int64_t step) const {
    return static_cast<double>(step) / static_cast<double>(options_.step_count);
  }

  BatchFunction make_batch_;
  Options options_;
  int64_t next_step_;
  std::deque<TaskFuture<std::optional<TrainingBatch>>> pending_;  ///< From `next_step_` on.
};

}  // namespace vitreo
