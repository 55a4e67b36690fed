#pragma once

#include <fmt/format.h>
#include <fmt/std.h>

#include <chrono>
#include <memory>
#include <string>

namespace indicators {
class ProgressBar;
}

namespace vitreo {

/// Writes a line to standard error. Standard output is for results. Of several ranks, the first speaks for all.
void log_line(std::string_view line);

template <class... Args>
void log(fmt::format_string<Args...> format, Args&&... args) {
  log_line(fmt::format(format, std::forward<Args>(args)...));
}

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Progress with the time left, on standard error: a bar on a terminal, a line every ten seconds in a log file.
/// One thread uses it at a time.
class Progress {
 public:
  /// `done` is what an earlier, interrupted command finished; it does not count towards the rate.
  Progress(std::string title, size_t total, std::string unit, size_t done = 0);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance(size_t amount = 1, std::string_view note = {});

 private:
  std::string title_;
  std::string unit_;
  size_t total_;
  size_t done_;
  size_t done_before_;
  double shown_s_ = 0;
  Stopwatch watch_;
  std::unique_ptr<indicators::ProgressBar> bar_;
};

}  // namespace vitreo
