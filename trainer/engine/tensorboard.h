#pragma once

#include <fstream>

#include "core/files.h"

namespace vitreo {

/// A new file of TensorBoard's events.
class EventFile {
 public:
  /// TensorBoard forgets what earlier files of the folder say from `first_step` on.
  EventFile(const fs::path& folder, int64_t first_step);

  void add(int64_t step, const std::map<std::string, double>& scalars);

 private:
  void write(int64_t step, const std::string& what);

  fs::path path_;
  std::ofstream file_;
};

}  // namespace vitreo
