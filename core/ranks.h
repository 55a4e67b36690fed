#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

// The processes that `mpirun` or `srun` started together. Without a launcher there is one, and MPI is never touched.
// Every rank must call the functions that communicate, in the same order.
namespace vitreo::ranks {

/// Call it before any thread starts.
void start();
void finish();

/// Ends every rank, if there are others.
void abort(int status);

/// From here on, this process counts as the only rank. It still has its own share of cores and devices.
void work_alone();

/// Whether others were started with it, even if it now works alone.
bool has_company();

int get_rank();
int get_world_size();
inline bool is_root_rank() { return get_rank() == 0; }

/// How many ranks may run on just the same cores as this one, itself included.
int sharing_cores();

/// Its number among the ranks of its machine.
int get_local_rank();

void barrier();

/// Every rank's text, in order.
std::vector<std::string> gather(const std::string& text);

/// What the first rank says, for all must take the same way.
inline bool broadcast_flag(bool yes) { return !gather(yes ? "yes" : "")[0].empty(); }

/// Two threads may add up at once, each on its own channel.
enum class Channel : uint8_t { main, gradients };

/// Replaces the values by their sums over all ranks.
void all_reduce_sum(std::span<float> values, Channel channel = Channel::main);
void all_reduce_sum(std::span<double> values, Channel channel = Channel::main);

/// Made by the first rank before any goes on; null on the others.
template <class Thing, class... Arguments>
std::unique_ptr<Thing> on_first(Arguments&&... arguments) {
  auto thing = is_root_rank() ? std::make_unique<Thing>(std::forward<Arguments>(arguments)...) : nullptr;
  barrier();
  return thing;
}

}  // namespace vitreo::ranks
