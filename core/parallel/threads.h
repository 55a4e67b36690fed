#pragma once

#include <cstddef>
#include <deque>
#include <functional>

#include "core/parallel/thread_pool.h"

namespace vitreo {

/// Fixes how many cores the process uses, and tells the allocator and the libraries that start their own threads. Call
/// it before any of them starts. Zero means every core that the process may run on.
void set_thread_budget(int threads);
int get_thread_budget();

/// Calls `work(i)` for every i below `count` on the budget's threads, and rethrows the first exception.
void parallel_for(size_t count, const std::function<void(size_t)>& work);

/// Calls `consume(i, produce(i))` for i from `first` to below `end` in order, while up to `prefetch_count` later items
/// are being produced on the thread pool.
template <class Produce, class Consume>
void prefetch_ordered(size_t first, size_t end, size_t prefetch_count, const Produce& produce, const Consume& consume) {
  std::deque<TaskFuture<decltype(produce(first))>> pending;
  size_t next = first;
  for (size_t i = first; i < end; ++i) {
    for (; next < end && next <= i + prefetch_count; ++next) {
      pending.emplace_back([&produce, next] { return produce(next); });
      if (next > i) pending.back().schedule(TaskPriority::normal);
    }
    auto item = pending.front().get();
    pending.pop_front();
    consume(i, std::move(item));
  }
}

}  // namespace vitreo
