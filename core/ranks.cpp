#include "core/ranks.h"

#define OMPI_SKIP_MPICXX
#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "core/error.h"
#include "core/text.h"

namespace vitreo::ranks {
namespace {

/// Open MPI is loaded only under a launcher. Its network libraries take 0.4 s to start, and hook signals and memory.
void* mpi_symbol(const char* name) {
  static void* const library = dlopen(VITREO_MPI_LIBRARY, RTLD_NOW | RTLD_GLOBAL);
  void* symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr) throw Failure("several ranks need Open MPI: {}", dlerror());
  return symbol;
}

#define VITREO_MPI(name) reinterpret_cast<decltype(&MPI_##name)>(mpi_symbol("MPI_" #name))
#undef OMPI_PREDEFINED_GLOBAL
// NOLINTNEXTLINE(bugprone-macro-parentheses): a type
#define OMPI_PREDEFINED_GLOBAL(type, global) static_cast<type>(mpi_symbol(#global))

struct Team {
  bool started = false;
  int own = 0;
  int count = 1;
  int sharing_cores = 1;
  int on_machine = 0;
  std::array<MPI_Comm, 2> channels{};
};

Team& team() {
  static Team only;
  return only;
}

/// A batch script has Slurm's variables too, but only a step that `srun` started has a number of tasks of its own.
int launched() {
  // So has the shell of `srun --pty`, but the tasks that it starts have no terminal.
  if (std::getenv("SLURM_PTY_PORT") != nullptr && std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr &&
      isatty(STDIN_FILENO) != 0)
    return 1;
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name)) return static_cast<int>(parse_number(value).value_or(1));
  }
  return 1;
}

void find_neighbours(Team& team) {
  MPI_Comm machine = nullptr;
  VITREO_MPI(Comm_split_type)(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int neighbours = 0;
  VITREO_MPI(Comm_size)(machine, &neighbours);
  VITREO_MPI(Comm_rank)(machine, &team.on_machine);
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  std::vector<cpu_set_t> all(neighbours);
  VITREO_MPI(Allgather)(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, machine);
  team.sharing_cores =
      static_cast<int>(std::ranges::count_if(all, [&](const cpu_set_t& cores) { return CPU_EQUAL(&cores, &own); }));
  VITREO_MPI(Comm_free)(&machine);
}

template <class Value>
void all_reduce_sum_values(std::span<Value> values, Channel channel) {
  if (get_world_size() == 1) return;
  MPI_Datatype type = std::is_same_v<Value, float> ? MPI_FLOAT : MPI_DOUBLE;
  check_invariant(std::in_range<int>(values.size()), "MPI can count the values");
  VITREO_MPI(Allreduce)(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), type, MPI_SUM,
                        team().channels.at(static_cast<size_t>(channel)));
}

}  // namespace

void start() {
  if (launched() <= 1) return;
  int threading = 0;
  VITREO_MPI(Init_thread)(nullptr, nullptr, MPI_THREAD_MULTIPLE, &threading);
  Team& all = team();
  all.started = true;
  VITREO_MPI(Comm_rank)(MPI_COMM_WORLD, &all.own);
  VITREO_MPI(Comm_size)(MPI_COMM_WORLD, &all.count);
  if (all.count != launched())
    throw Failure("{} tasks were started, but MPI joins {}; use `srun --mpi=pmix` or `mpirun`", launched(), all.count);
  if (threading < MPI_THREAD_MULTIPLE) throw Failure("this MPI cannot be called from several threads");
  for (MPI_Comm& channel : all.channels) VITREO_MPI(Comm_dup)(MPI_COMM_WORLD, &channel);
  find_neighbours(all);
}

void finish() {
  if (team().started) VITREO_MPI(Finalize)();
}

void abort(int status) {
  if (team().started) VITREO_MPI(Abort)(MPI_COMM_WORLD, status);
}

void work_alone() {
  team().own = 0;
  team().count = 1;
}

bool has_company() { return team().started; }
int get_rank() { return team().own; }
int get_world_size() { return team().count; }
int sharing_cores() { return team().sharing_cores; }
int get_local_rank() { return team().on_machine; }

void barrier() {
  if (get_world_size() > 1) VITREO_MPI(Barrier)(team().channels[0]);
}

std::vector<std::string> gather(const std::string& text) {
  if (get_world_size() == 1) return {text};
  std::vector<std::string> texts(get_world_size());
  for (int rank = 0; rank < get_world_size(); ++rank) {
    uint64_t size = text.size();
    VITREO_MPI(Bcast)(&size, 1, MPI_UINT64_T, rank, team().channels[0]);
    check_invariant(std::in_range<int>(size), "MPI can count the bytes");
    texts[rank] = rank == get_rank() ? text : std::string(size, '\0');
    VITREO_MPI(Bcast)(texts[rank].data(), static_cast<int>(size), MPI_BYTE, rank, team().channels[0]);
  }
  return texts;
}

void all_reduce_sum(std::span<float> values, Channel channel) { all_reduce_sum_values(values, channel); }
void all_reduce_sum(std::span<double> values, Channel channel) { all_reduce_sum_values(values, channel); }

}  // namespace vitreo::ranks
