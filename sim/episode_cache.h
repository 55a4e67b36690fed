#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>

#include "sim/surgery/episode.h"

namespace vitreo {

/// Gives each sequence's episode, and rolls it out only if nobody holds it. Several threads may call it.
///
/// It also holds the most recently used episodes itself. Their number starts at `min_capacity` and grows by one, up to
/// `max_capacity`, whenever an episode is needed again soon after its eviction. So streaming takes constant memory,
/// and random access to a fixed set stops repeating rollouts.
class EpisodeCache {
 public:
  EpisodeCache(std::function<Episode(size_t)> roll_out, size_t min_capacity, size_t max_capacity)
      : roll_out_(std::move(roll_out)), capacity_(min_capacity), max_capacity_(std::max(min_capacity, max_capacity)) {}

  std::shared_ptr<const Episode> get_episode(size_t index);

  /// Raises the capacity to `episode_count`, or to its maximum.
  void reserve(size_t episode_count);

  size_t get_rollout_count() const { return rollout_count_; }

 private:
  struct Slot {
    std::mutex mutex;
    std::weak_ptr<const Episode> episode;
    bool was_rolled_out = false;
  };

  std::shared_ptr<Slot> get_slot(size_t index);

  std::function<Episode(size_t)> roll_out_;
  std::mutex mutex_;
  size_t capacity_;
  size_t max_capacity_;
  std::map<size_t, std::shared_ptr<Slot>> slots_;
  size_t slot_count_after_sweep_ = 0;
  std::deque<std::shared_ptr<const Episode>> recent_;  ///< The most recently used last.
  std::atomic<size_t> rollout_count_ = 0;
};

}  // namespace vitreo
