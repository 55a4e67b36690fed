#include "data/dataset/shard.h"

#include <archive.h>
#include <archive_entry.h>

#include <cstring>
#include <fstream>
#include <utility>

#include "core/error.h"

namespace vitreo {

ShardWriter::ShardWriter(fs::path path) : path_(std::move(path)), tar_(archive_write_new(), archive_write_free) {
  archive_write_set_format_pax_restricted(tar_.get());
  check(archive_write_open_filename(tar_.get(), partial_path(path_).c_str()) == ARCHIVE_OK);
}

void ShardWriter::check(bool succeeded) const {
  if (!succeeded) throw Failure("{}: cannot write: {}", path_, std::strerror(archive_errno(tar_.get())));
}

void ShardWriter::add(const std::string& name, std::string_view bytes) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_size(entry.get(), std::ssize(bytes));
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  check(archive_write_header(tar_.get(), entry.get()) == ARCHIVE_OK);
  check(archive_write_data(tar_.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
}

void ShardWriter::finish() {
  check(archive_write_close(tar_.get()) == ARCHIVE_OK);
  publish(partial_path(path_), path_);
}

ShardReader::ShardReader(fs::path path) : path_(std::move(path)) {
  const std::unique_ptr<archive, int (*)(archive*)> tar(archive_read_new(), archive_read_free);
  archive_read_support_format_tar(tar.get());
  int status = archive_read_open_filename(tar.get(), path_.c_str(), size_t{1} << 16U);
  const size_t tar_bytes = status == ARCHIVE_OK ? fs::file_size(path_) : 0;
  archive_entry* entry = nullptr;
  while (status == ARCHIVE_OK) {
    status = archive_read_next_header(tar.get(), &entry);
    const char* name = status == ARCHIVE_OK ? archive_entry_pathname(entry) : nullptr;
    if (name == nullptr) continue;
    members_[name] = {archive_filter_bytes(tar.get(), 0), archive_entry_size(entry)};
    if (std::cmp_greater(archive_entry_size(entry), tar_bytes)) break;
  }
  if (status != ARCHIVE_EOF) throw InputError("{}: is not a whole tar file", path_);
}

std::string ShardReader::read(const std::string& name) const {
  const auto member = members_.find(name);
  if (member == members_.end()) throw InputError("{}: lacks {}", path_, name);
  std::string bytes(static_cast<size_t>(member->second.bytes), '\0');
  std::ifstream file(path_, std::ios::binary);
  if (!file.seekg(member->second.offset).read(bytes.data(), std::ssize(bytes))) {
    throw InputError("{}: cannot read {}", path_, name);
  }
  return bytes;
}

}  // namespace vitreo
