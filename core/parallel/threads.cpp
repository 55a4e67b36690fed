#include "core/parallel/threads.h"

#include "core/heap.h"
#include "core/ranks.h"

#include <dlfcn.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <string>
#include <vector>

namespace vitreo {
namespace {

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::atomic<int>& budget() {
  static std::atomic<int> threads = available_cores();
  return threads;
}

}  // namespace

void set_thread_budget(int threads) {
  budget() = threads > 0 ? threads : std::max(available_cores() / ranks::sharing_cores(), 1);
  setenv("LP_NUM_THREADS", std::to_string(budget()).c_str(), 1);
  // Work is spread over frames, so OpenCV's own pool would only compete with ours.
  setenv("OPENCV_FOR_THREADS_NUM", "1", 1);
  // Idle OpenMP threads otherwise spin for 200 ms on cores that the renderer needs.
  // LLVM's runtime has read its variables by now, and GNU's has neither the fault nor the function.
  const auto set_openmp = reinterpret_cast<void (*)(const char*)>(dlsym(RTLD_DEFAULT, "kmp_set_defaults"));
  if (set_openmp != nullptr && std::getenv("KMP_BLOCKTIME") == nullptr) set_openmp("KMP_BLOCKTIME=1");
  keep_freed_memory();
}

int get_thread_budget() { return budget(); }

void parallel_for(size_t count, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    try {
      for (size_t i = next++; i < count; i = next++) work(i);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<TaskFuture<void>> helpers;
  for (size_t i = 1; i < std::min(count, static_cast<size_t>(get_thread_budget())); ++i) {
    helpers.push_back(submit_task(drain));
  }
  drain();
  for (auto& helper : helpers) helper.get();
}

}  // namespace vitreo
