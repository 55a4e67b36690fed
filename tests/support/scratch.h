#pragma once

#include <gmock/gmock.h>

#include <cstdlib>

#include "core/error.h"
#include "core/files.h"

namespace vitreo {

/// A folder that lasts as long as a test. Its name has a space and letters beyond ASCII, as users' folders do.
class Scratch {
 public:
  Scratch() {
    std::string pattern = (fs::temp_directory_path() / "vitreo глаз XXXXXX").string();
    check_invariant(mkdtemp(pattern.data()) != nullptr, "a scratch folder can be made");
    path_ = pattern;
  }
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  fs::path operator/(const fs::path& name) const { return path_ / name; }
  const fs::path& path() const { return path_; }

  fs::path write(const fs::path& name, std::string_view text) const {
    fs::create_directories((path_ / name).parent_path());
    write_file(path_ / name, text);
    return path_ / name;
  }

 private:
  fs::path path_;
};

/// The message of the InputError that `action` throws.
template <class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(nothing was refused)";
}

/// The checksum of every file under a folder, by its relative path.
inline std::map<fs::path, std::string> contents_of(const fs::path& folder) {
  std::map<fs::path, std::string> contents;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) contents[entry.path().lexically_relative(folder)] = sha256_of_file(entry.path());
  }
  return contents;
}

using testing::HasSubstr;

}  // namespace vitreo
