#include "core/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "core/error.h"

namespace vitreo {

MappedFile::MappedFile(const fs::path& path) {
  if (!fs::is_regular_file(path)) throw InputError("{}: no such file", path);
  size_ = fs::file_size(path);
  if (size_ == 0) return;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw InputError("{}: {}", path, std::strerror(errno));
  start_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int error = errno;
  close(descriptor);
  if (start_ == MAP_FAILED) throw Failure("{}: {}", path, std::strerror(error));
}

MappedFile::~MappedFile() {
  if (size_ > 0) munmap(start_, size_);
}

}  // namespace vitreo
