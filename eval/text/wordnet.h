#pragma once

#include <map>
#include <set>

#include "core/files.h"

namespace vitreo {

/// The synonyms in Princeton's WordNet database.
class WordNet {
 public:
  explicit WordNet(const fs::path& folder);

  /// WNSEARCHDIR, as for WordNet's own programs, or else where Debian's wordnet-base puts it.
  static fs::path usual_folder();

  /// The single words that share a sense with any base form of a lower-case word.
  std::set<std::string> synonyms(const std::string& word) const;

 private:
  struct Part {
    std::vector<std::pair<std::string_view, std::string_view>> endings;
    std::string index, senses;
    std::map<std::string, std::vector<std::string>> irregular;
  };

  std::vector<Part> parts_;
};

}  // namespace vitreo
