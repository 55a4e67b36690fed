#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <utility>

// The process's persistent worker threads.
namespace vitreo {

enum class TaskPriority : uint8_t {
  /// Starts at once, so the task may block on I/O or on a device. The caller bounds how many it submits.
  normal,
  /// Runs in submission order on at most `get_thread_budget()` threads, which yield the cores to all others.
  background
};

/// Runs `job` on a worker thread. `job` must not throw.
void enqueue_job(std::function<void()> job, TaskPriority priority);

/// The result of a task. Destroying it cancels the task or, if the task has started, waits for it.
template <class Result>
class TaskFuture {
 public:
  /// The task is not scheduled: unless `schedule` is called, `get` runs it.
  template <class Function>
  explicit TaskFuture(Function function)
      : state_(std::make_shared<State>(std::packaged_task<Result()>(std::move(function)))),
        future_(state_->task.get_future()) {}

  TaskFuture(TaskFuture&&) noexcept = default;
  TaskFuture& operator=(TaskFuture other) noexcept {
    std::swap(state_, other.state_);
    std::swap(future_, other.future_);
    return *this;
  }
  ~TaskFuture() {
    if (!future_.valid()) return;
    if (state_->is_claimed.test_and_set()) {
      future_.wait();
    } else {
      state_->task = {};
    }
  }

  void schedule(TaskPriority priority) {
    enqueue_job([state = state_] { state->run_if_unclaimed(); }, priority);
  }

  /// Returns the result or rethrows the task's exception, once. A task that has not started runs on this thread.
  Result get() {
    state_->run_if_unclaimed();
    return future_.get();
  }

 private:
  struct State {
    void run_if_unclaimed() {
      if (!is_claimed.test_and_set()) std::exchange(task, {})();
    }
    std::packaged_task<Result()> task;
    std::atomic_flag is_claimed;
  };

  std::shared_ptr<State> state_;
  std::future<Result> future_;
};

template <class Function>
auto submit_task(Function function, TaskPriority priority = TaskPriority::normal) {
  TaskFuture<std::invoke_result_t<Function>> future(std::move(function));
  future.schedule(priority);
  return future;
}

}  // namespace vitreo
