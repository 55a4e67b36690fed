#pragma once

#include "core/parallel/thread_pool.h"
#include "trainer/data/sampling_plan.h"
#include "trainer/data/training_sequence.h"

namespace vitreo {

/// Draws sequences from a window that moves through the training set during each stage, so that memory stays bounded
/// and each sequence is rolled out once in a stage. What is drawn depends on the arguments alone, never on what is
/// loaded.
///
/// `start_stage`, `fill_window` and `move_window` belong to the training thread; the rest is thread-safe.
class SequenceSampler {
 public:
  struct Ref {
    size_t part;
    size_t position;  ///< In the part's sampling order.
    auto operator<=>(const Ref&) const = default;
  };

  /// Fills a sequence's caches. It is called on worker threads, perhaps repeatedly.
  using Preloader = std::function<void(const TrainingSequence&)>;

  SequenceSampler(const TrainingJob& job, std::vector<TrainingPart> parts);

  bool is_empty() const { return parts_.empty(); }
  bool is_simulated(Ref ref) const { return is_simulated_.at(ref.part); }
  bool renders_on_gpu() const;

  /// Plans the window for a stage. With `preloads_ahead`, `preload` follows each rollout ahead of the window.
  void start_stage(const SamplingDemand& demand, Preloader preload, bool preloads_ahead);

  /// Loads and preloads the window at `progress`, the fraction of the stage that is done.
  void fill_window(double progress);

  /// Releases the sequences behind the window at `first_progress`, and starts background rollouts up to a little
  /// beyond the window at `last_progress`.
  void move_window(double first_progress, double last_progress);

  /// Chooses a part by its weight, then one of its sequences in the window.
  Ref draw(double progress, Random& random) const;
  std::vector<Ref> list_window(double progress) const;

  /// Waits for the sequence's metadata, or loads it.
  std::shared_ptr<const TrainingSequence> get_sequence(Ref ref);

  /// Whether the sequence stays in the window through every stage.
  bool is_resident(const TrainingSequence& sequence) const;

  /// Whether reading all its frames once costs this rank less than reading those that are drawn. The answer does not
  /// depend on any cache.
  bool is_read_whole(const TrainingSequence& sequence) const;

 private:
  struct Entry {
    std::mutex mutex;
    std::shared_ptr<const TrainingSequence> sequence;
  };

  void release_outside(size_t part, size_t first, size_t end);

  const TrainingJob* job_;
  std::vector<TrainingPart> parts_;
  std::vector<double> weights_;
  std::vector<bool> is_simulated_;
  std::vector<WindowSchedule> schedules_;
  Preloader preload_;
  bool preloads_ahead_ = false;
  std::mutex entries_mutex_;
  std::map<Ref, std::shared_ptr<Entry>> entries_;
  std::vector<size_t> prefetch_ends_;           ///< For each part, the first position that is not yet scheduled.
  std::map<Ref, TaskFuture<void>> prefetches_;  ///< Last, since its tasks use the other members.
};

}  // namespace vitreo
