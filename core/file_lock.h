#pragma once

#include "core/files.h"

namespace vitreo {

/// Holds the lock of this name while it lives. If another process has it, this waits, or else goes without.
class FileLock {
 public:
  explicit FileLock(const fs::path& path, bool wait = true);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

  bool is_held() const { return held_; }

 private:
  int descriptor_;
  bool held_;
};

}  // namespace vitreo
