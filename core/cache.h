#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>

namespace vitreo {

/// Keeps the most recently used values. Threads that want the same missing value wait for one of them to make it.
template <class Id, class Value>
class Cache {
 public:
  explicit Cache(size_t capacity) : capacity_(capacity) {}

  /// `make` returns a `Value`. The result stays alive for its holder even once the cache has dropped it.
  template <class Make>
  std::shared_ptr<const Value> get(const Id& id, const Make& make) {
    const std::shared_ptr<Slot> slot = touch(id);
    const std::scoped_lock lock(slot->making);
    if (!slot->value) slot->value = std::make_shared<const Value>(make());
    return slot->value;
  }

 private:
  struct Slot {
    Id id;
    std::mutex making;
    std::shared_ptr<const Value> value;
  };

  std::shared_ptr<Slot> touch(const Id& id) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(slots_, [&](const auto& slot) { return slot->id == id; });
    if (found != slots_.end()) {
      slots_.splice(slots_.begin(), slots_, found);
    } else {
      slots_.push_front(std::make_shared<Slot>());
      slots_.front()->id = id;
      if (slots_.size() > capacity_) slots_.pop_back();
    }
    return slots_.front();
  }

  size_t capacity_;
  std::mutex mutex_;
  std::list<std::shared_ptr<Slot>> slots_;
};

}  // namespace vitreo
