#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "core/files.h"

struct archive;

namespace vitreo {

/// Writes a tar file whose bytes depend on nothing but the members' names and contents.
class ShardWriter {
 public:
  explicit ShardWriter(fs::path path);
  void add(const std::string& name, std::string_view bytes);
  void finish();

 private:
  void check(bool succeeded) const;

  fs::path path_;
  std::unique_ptr<archive, int (*)(archive*)> tar_;
};

/// Random access to the members of a tar file, from any thread.
class ShardReader {
 public:
  explicit ShardReader(fs::path path);

  bool contains(const std::string& name) const { return members_.contains(name); }
  size_t size() const { return members_.size(); }
  std::string read(const std::string& name) const;

 private:
  struct Extent {
    int64_t offset;
    int64_t bytes;
  };

  fs::path path_;
  std::unordered_map<std::string, Extent> members_;
};

}  // namespace vitreo
