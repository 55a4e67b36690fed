#pragma once

#include <unordered_map>

#include "core/json.h"

namespace vitreo {

/// BERT's tokenizer.
class WordPiece {
 public:
  /// `description` has the `vocabulary`, and says whether to `lowercase`, `strip_accents` and `split_ideographs`.
  explicit WordPiece(const Json& description);

  /// Without the [CLS] and [SEP] that frame a sentence.
  std::vector<int64_t> encode(std::string_view text) const;

  /// A token that the vocabulary lacks is an InputError.
  int64_t id_of(const std::string& token) const;

 private:
  std::vector<std::u32string> words_of(std::string_view text) const;
  void add_pieces(const std::u32string& word, std::vector<int64_t>& ids) const;

  std::unordered_map<std::string, int64_t> ids_;
  bool lowercase_;
  bool strip_accents_;
  bool split_ideographs_;
};

}  // namespace vitreo
