#pragma once

#include <memory>
#include <unordered_map>

#include "core/files.h"

namespace vitreo {

using Ids = std::vector<int64_t>;

/// A byte-level BPE tokenizer, from a tokenizer.json. One that needs any other step is an InputError.
class BytePairs {
 public:
  /// Unlike `Json`, it finds a key among a vocabulary's many without searching them all.
  using Description = nlohmann::json;

  static constexpr size_t kLongestTextBytes = 1 << 16;

  explicit BytePairs(const fs::path& file);

  /// Text that spells a special token stays text.
  Ids encode(std::string_view text) const;

  /// One that the vocabulary lacks is an InputError.
  int64_t special(const std::string& token) const;

  /// Perhaps only a part of a UTF-8 letter. Special tokens have none.
  std::string_view bytes_of(int64_t id) const;

  int64_t size() const { return std::ssize(bytes_); }

 private:
  class Splitter;
  struct Merge {
    size_t rank;
    int64_t id;
  };

  void read_vocabulary(const Description& model, const Description& added);
  void read_splitters(const Description& step);
  void add_word(Ids& ids, std::string_view word) const;

  fs::path file_;
  bool composes_ = false;
  std::vector<std::shared_ptr<const Splitter>> splitters_;
  std::array<int64_t, 256> id_of_byte_{};
  std::unordered_map<int64_t, Merge> merges_;  ///< By the left id times `size()`, plus the right.
  std::vector<std::string> bytes_;
  std::unordered_map<std::string, int64_t> specials_;
};

}  // namespace vitreo
