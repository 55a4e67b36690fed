#pragma once

#include "core/files.h"

namespace vitreo {

/// A file that Vitreo writes for the user to correct. Once its contents differ from what was written, it is the user's,
/// and is never written again.
class Draft {
 public:
  explicit Draft(fs::path path) : path_(std::move(path)) {}

  const fs::path& path() const { return path_; }
  bool is_corrected() const;

  /// Writes the draft, unless the user has corrected it.
  void offer(std::string_view text) const;

  /// Moves it, unless there is a file at the new place.
  void move_to(const Draft& other) const;

 private:
  fs::path checksum_path() const;

  fs::path path_;
};

}  // namespace vitreo
