#include "core/heap.h"

#include <malloc.h>

#include <atomic>

namespace vitreo {

void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
}

void tidy_heap() {
  constexpr size_t kStepsBetween = 50;
  static std::atomic<size_t> steps = 0;
  if (++steps % kStepsBetween == 0) malloc_trim(0);
}

}  // namespace vitreo
