#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace vitreo {

/// The bytes that all of a job's caches share. Thread-safe.
class MemoryBudget {
 public:
  /// Its bytes return to the budget when the last copy is destroyed, which may be after the budget is.
  using Reservation = std::shared_ptr<void>;

  explicit MemoryBudget(int64_t byte_count) : available_bytes_(std::make_shared<std::atomic<int64_t>>(byte_count)) {}

  /// Succeeds even if that overdraws the budget.
  Reservation reserve(int64_t byte_count) {
    *available_bytes_ -= byte_count;
    return {available_bytes_.get(), [available = available_bytes_, byte_count](void*) { *available += byte_count; }};
  }

  /// Null if fewer than `byte_count` bytes are available.
  Reservation try_reserve(int64_t byte_count) {
    if (*available_bytes_ < byte_count) return nullptr;
    Reservation reservation = reserve(byte_count);
    return *available_bytes_ >= 0 ? reservation : nullptr;
  }

 private:
  std::shared_ptr<std::atomic<int64_t>> available_bytes_;
};

}  // namespace vitreo
