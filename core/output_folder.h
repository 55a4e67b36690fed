#pragma once

#include "core/files.h"

namespace vitreo {

/// A folder that one command owns while it runs.
///
/// `job` describes everything that decides the output. The folder must be new, empty, or left by the same job, which
/// then resumes. Anything else, or a second process on the same folder, is an InputError that changes nothing.
class OutputFolder {
 public:
  enum class Sharing : uint8_t { never, with_the_same_job };

  /// `adjustable` is a regular expression for the places in `job`, such as "recipe/seed", that may have changed.
  OutputFolder(fs::path path, const Json& job, Sharing sharing = Sharing::never, const std::string& adjustable = "");
  ~OutputFolder();
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  /// Whether some command has made this folder its own.
  static bool is_at(const fs::path& path);

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  int lock_ = -1;
};

/// The first rank owns the folder, and the others get null. One that has another job, or cannot see that folder,
/// throws.
std::unique_ptr<OutputFolder> claim_for_all_ranks(const fs::path& path, const Json& job,
                                                  OutputFolder::Sharing sharing = OutputFolder::Sharing::never,
                                                  const std::string& adjustable = "");

}  // namespace vitreo
