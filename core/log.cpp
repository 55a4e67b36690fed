#include "core/log.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <indicators/progress_bar.hpp>
#include <iostream>
#include <utility>

#include "core/ranks.h"
#include "core/text.h"

namespace vitreo {

void log_line(std::string_view line) {
  static const auto logger = [] {
    auto made = spdlog::stderr_logger_mt("vitreo");
    made->set_pattern("%v");
    return made;
  }();
  if (ranks::is_root_rank()) logger->info(line);
}

Progress::Progress(std::string title, size_t total, std::string unit, size_t done)
    : title_(std::move(title)), unit_(std::move(unit)), total_(total), done_(done), done_before_(done) {
  if (isatty(STDERR_FILENO) == 0 || done >= total || !ranks::is_root_rank()) return;
  namespace option = indicators::option;
  bar_ = std::make_unique<indicators::ProgressBar>(option::BarWidth{16}, option::PrefixText{title_ + " "},
                                                   option::MaxProgress{total}, option::Stream{std::cerr});
}

Progress::~Progress() {
  if (bar_ && !bar_->is_completed()) std::cerr << '\n';
}

void Progress::advance(size_t amount, std::string_view note) {
  // A total may be an estimate that falls short.
  if (std::exchange(done_, done_ + amount) >= total_) return;
  const double elapsed_s = watch_.seconds();
  const bool finished = done_ >= total_;
  if (!finished && elapsed_s - shown_s_ < (bar_ ? 0.1 : 10.0)) return;
  shown_s_ = elapsed_s;

  const double rate = static_cast<double>(done_ - done_before_) / elapsed_s;
  const std::string time = finished ? "took " + spell_duration(elapsed_s)
                                    : spell_duration(static_cast<double>(total_ - done_) / rate) + " left";
  const std::string status =
      fmt::format("{}/{} {}, {:.1f}/s, {}{}{}", done_, total_, unit_, rate, time, note.empty() ? "" : ", ", note);
  if (!bar_) {
    log("{}: {}", title_, status);
  } else if (!bar_->is_completed()) {
    bar_->set_option(indicators::option::PostfixText{status});
    bar_->set_progress(done_);
  }
}

}  // namespace vitreo
