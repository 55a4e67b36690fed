#include "core/parallel/thread_pool.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "core/parallel/threads.h"

namespace vitreo {
namespace {

constexpr size_t kMaxNormalThreads = 1024;
constexpr int kBackgroundNiceness = 10;

/// A queue whose workers are started on demand and live until the process ends.
class WorkQueue {
 public:
  void push(std::function<void()> job, TaskPriority priority) {
    const size_t max_threads = priority == TaskPriority::normal ? kMaxNormalThreads : get_thread_budget();
    const std::scoped_lock lock(mutex_);
    if (jobs_.size() >= idle_count_ && thread_count_ < max_threads) {
      std::thread([this, priority] { run_worker(priority); }).detach();
      ++thread_count_;
      ++idle_count_;
    }
    jobs_.push_back(std::move(job));
    has_jobs_.notify_one();
  }

 private:
  [[noreturn]] void run_worker(TaskPriority priority) {
    if (priority == TaskPriority::background) setpriority(PRIO_PROCESS, gettid(), kBackgroundNiceness);
    std::unique_lock lock(mutex_);
    for (;; ++idle_count_) {
      has_jobs_.wait(lock, [&] { return !jobs_.empty(); });
      --idle_count_;
      std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      std::exchange(job, {})();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_jobs_;
  std::deque<std::function<void()>> jobs_;
  size_t thread_count_ = 0;
  size_t idle_count_ = 0;
};

/// Never destroyed, because detached workers wait on the queues. A forked child has no workers, so it gets new queues.
WorkQueue& get_queue(TaskPriority priority) {
  using Queues = std::array<WorkQueue, 2>;
  static Queues* queues = [] {
    pthread_atfork(nullptr, nullptr, [] { queues = new Queues; });
    return new Queues;
  }();
  return queues->at(std::to_underlying(priority));
}

}  // namespace

void enqueue_job(std::function<void()> job, TaskPriority priority) {
  get_queue(priority).push(std::move(job), priority);
}

}  // namespace vitreo
