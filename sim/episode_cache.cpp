#include "sim/episode_cache.h"

namespace vitreo {

std::shared_ptr<EpisodeCache::Slot> EpisodeCache::get_slot(size_t index) {
  const std::scoped_lock lock(mutex_);
  if (slots_.size() > slot_count_after_sweep_ + 4 * max_capacity_) {
    std::erase_if(slots_, [](const auto& item) {
      if (item.second.use_count() > 1) return false;
      const std::scoped_lock slot_lock(item.second->mutex);
      return item.second->episode.expired();
    });
    slot_count_after_sweep_ = slots_.size();
  }
  std::shared_ptr<Slot>& slot = slots_[index];
  if (!slot) slot = std::make_shared<Slot>();
  return slot;
}

std::shared_ptr<const Episode> EpisodeCache::get_episode(size_t index) {
  const std::shared_ptr<Slot> slot = get_slot(index);
  std::unique_lock slot_lock(slot->mutex);
  std::shared_ptr<const Episode> episode = slot->episode.lock();
  bool was_evicted = false;
  if (!episode) {
    slot->episode = episode = std::make_shared<const Episode>(roll_out_(index));
    was_evicted = std::exchange(slot->was_rolled_out, true);
    ++rollout_count_;
  }
  slot_lock.unlock();

  std::shared_ptr<const Episode> evicted;  // destroyed after the lock is released
  const std::scoped_lock lock(mutex_);
  if (was_evicted) capacity_ = std::min(capacity_ + 1, max_capacity_);
  std::erase(recent_, episode);
  recent_.push_back(episode);
  if (recent_.size() > capacity_) {
    evicted = std::move(recent_.front());
    recent_.pop_front();
  }
  return episode;
}

void EpisodeCache::reserve(size_t episode_count) {
  const std::scoped_lock lock(mutex_);
  capacity_ = std::clamp(episode_count, capacity_, max_capacity_);
}

}  // namespace vitreo
