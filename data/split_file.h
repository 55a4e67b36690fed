#pragma once

#include <map>

#include "core/enum.h"
#include "core/files.h"

namespace vitreo {

VITREO_ENUM(Role, train, validation, test, skip)

/// From a name such as `Train` or `val`. Any other is an InputError that starts with `place`.
Role read_role(std::string_view word, std::string_view place);

/// What a split file says about one video.
struct SplitEntry {
  std::optional<Role> role;  ///< Nothing if the file has no `split` column.
  std::string group;         ///< Empty if it has no group column.
  bool operator==(const SplitEntry&) const = default;
};

/// A table with a row for each video, which gives its `split`, its `group` (or surgeon, patient or site), or both.
class SplitFile {
 public:
  SplitFile() = default;
  explicit SplitFile(const fs::path& path);

  /// By a video's name, in any letter case, with or without its folder and extension.
  std::optional<SplitEntry> find(const std::string& video) const;

  bool empty() const { return entries_.empty(); }
  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  std::map<std::string, SplitEntry> entries_;
};

}  // namespace vitreo
