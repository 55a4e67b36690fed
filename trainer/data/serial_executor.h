#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace vitreo {

/// Runs functions one at a time, always on the same thread.
class SerialExecutor {
 public:
  /// Waits for `function`, and returns its result or rethrows its exception.
  template <class Function>
  auto run(Function function) {
    const auto task = std::make_shared<std::packaged_task<std::invoke_result_t<Function>()>>(std::move(function));
    auto result = task->get_future();
    {
      const std::scoped_lock lock(mutex_);
      jobs_.emplace_back([task] { (*task)(); });
    }
    has_jobs_.notify_one();
    return result.get();
  }

 private:
  void run_jobs(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (has_jobs_.wait(lock, stop, [&] { return !jobs_.empty(); })) {
      std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      std::exchange(job, {})();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any has_jobs_;
  std::deque<std::function<void()>> jobs_;
  std::jthread thread_{[this](const std::stop_token& stop) { run_jobs(stop); }};
};

}  // namespace vitreo
