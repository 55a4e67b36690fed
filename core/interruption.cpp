#include "core/interruption.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <ctime>
#include <tuple>

#include "core/ranks.h"

namespace vitreo {
namespace {

/// Launchers send one signal to the process and another to its group, which are not two requests.
constexpr time_t kSameRequestS = 1;

// A signal handler can reach nothing but globals.
std::string_view farewell;
std::atomic<int> orderly_stops = 0;
std::atomic<int> waiting_signal = 0;
std::atomic<time_t> waiting_since = 0;

void say(std::string_view text) { std::ignore = write(STDERR_FILENO, text.data(), text.size()); }

[[noreturn]] void end_by(int signal) {
  say(farewell);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  _exit(128 + signal);
}

void on_signal(int signal) {
  if (orderly_stops == 0) end_by(signal);
  const time_t now = std::time(nullptr);
  if (time_t none = 0; !waiting_since.compare_exchange_strong(none, now)) {
    if (now - waiting_since > kSameRequestS) end_by(signal);
    return;
  }
  waiting_signal = signal;
  say("\nvitreo: saving after this step; interrupt again to stop at once\n");
}

}  // namespace

void announce_interruptions(std::string_view line) {
  farewell = line;
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART | SA_NODEFER;
  for (const int signal : {SIGINT, SIGTERM}) {
    // A shell has its background jobs ignore Ctrl-C.
    struct sigaction inherited{};
    if (sigaction(signal, nullptr, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
      sigaction(signal, &action, nullptr);
  }
}

OrderlyStop::OrderlyStop() { ++orderly_stops; }

OrderlyStop::~OrderlyStop() {
  if (--orderly_stops == 0 && waiting_signal != 0) end_by(waiting_signal);
}

bool OrderlyStop::is_wanted() const {
  std::array<float, 1> interrupted = {waiting_signal != 0 ? 1.0F : 0.0F};
  ranks::all_reduce_sum(interrupted);
  return interrupted[0] > 0;
}

void OrderlyStop::stop() const {
  ranks::barrier();
  end_by(waiting_signal != 0 ? waiting_signal.load() : SIGTERM);
}

}  // namespace vitreo
