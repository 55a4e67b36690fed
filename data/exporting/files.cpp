#include "data/exporting/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "core/error.h"
#include "core/parallel/threads.h"

namespace vitreo {

void write_folder(const fs::path& folder, const std::function<void(const PutFile&)>& fill) {
  if (fs::exists(folder)) return;
  const fs::path partial = partial_path(folder);
  fs::remove_all(partial);
  fs::create_directories(partial);
  fill([&](const fs::path& place, std::string_view bytes) {
    fs::create_directories((partial / place).parent_path());
    if (!(std::ofstream(partial / place, std::ios::binary) << bytes << std::flush))
      throw Failure("{}: cannot write: {}", folder / place, std::strerror(errno));
  });
  // One flush for all costs far less than one for each file.
  const int descriptor = open(partial.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = syncfs(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  if (error != 0) throw Failure("{}: cannot write: {}", folder, std::strerror(error));
  publish(partial, folder);
}

void for_runs_of_frames(size_t frames, const std::function<void(size_t, size_t)>& work) {
  constexpr size_t kRun = 8;
  parallel_for((frames + kRun - 1) / kRun, [&](size_t run) { work(run * kRun, std::min((run + 1) * kRun, frames)); });
}

}  // namespace vitreo
