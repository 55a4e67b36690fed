#include "core/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>

#include "core/error.h"
#include "core/ranks.h"

namespace vitreo {

FileLock::FileLock(const fs::path& path, bool wait)
    : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0664)) {
  if (descriptor_ < 0) throw Failure("{}: cannot write: {}", path, std::strerror(errno));
  const int error = flock(descriptor_, wait ? LOCK_EX : LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
  held_ = error != EWOULDBLOCK;
  if (error == 0 || !held_ || !ranks::has_company()) return;
  close(descriptor_);
  throw Failure("{}: several ranks need a file system with flock: {}", path, std::strerror(error));
}

FileLock::~FileLock() { close(descriptor_); }

}  // namespace vitreo
