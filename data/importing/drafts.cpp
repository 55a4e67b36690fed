#include "data/importing/drafts.h"

namespace vitreo {

fs::path Draft::checksum_path() const { return path_.parent_path() / ("." + path_.filename().string() + ".sha256"); }

bool Draft::is_corrected() const {
  return fs::exists(path_) && (!fs::exists(checksum_path()) || read_bytes(checksum_path()) != sha256_of_file(path_));
}

void Draft::offer(std::string_view text) const {
  if (is_corrected() || (fs::exists(path_) && read_bytes(path_) == text)) return;
  fs::create_directories(path_.parent_path());
  // In this order, an interruption never leaves a draft that would pass for a corrected one.
  fs::remove(path_);
  write_file(checksum_path(), sha256(text));
  write_file(path_, text);
}

void Draft::move_to(const Draft& other) const {
  if (!fs::exists(path_) || fs::exists(other.path_)) return;
  if (fs::exists(checksum_path())) fs::rename(checksum_path(), other.checksum_path());
  fs::rename(path_, other.path_);
}

}  // namespace vitreo
