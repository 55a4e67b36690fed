#pragma once

#include <map>
#include <set>

#include "core/files.h"

namespace vitreo {

/// `stem` without any leading or trailing words that are among `affixes`.
std::string remove_affixes(std::string stem, std::string_view affixes);

/// Finds the video that a file, or a cell of a table, is named after. A name that fits two videos finds none.
class NameIndex {
 public:
  /// A video may have several names.
  void add(const std::string& name, size_t video);

  /// A name that Vitreo has given, and that only counts as written.
  void add_id(const std::string& id, size_t video);

  size_t videos() const { return first_names_.size(); }

  /// A few of the names, for a message.
  std::string examples() const;

  /// "Case 7", "case_007.mp4" and, in a column of ids, "7" all find case_007.
  std::optional<size_t> find(const std::string& name) const;

  /// How the name of a file relates to that of its video, best first.
  enum class MatchKind : uint8_t { with_known_affix, without_affix, with_other_affix };

  struct Match {
    size_t video;
    MatchKind kind;
  };

  /// The same for the stem of a file in `directory`. The stem may have a prefix or suffix: any of `known_affixes`, as
  /// in "case_007-phase" and "label_007", or other words except `excluded_affixes`. A stem of known affixes alone takes
  /// the directory's name.
  std::optional<Match> find_file(const fs::path& directory, const std::string& stem, std::string_view known_affixes,
                                 std::string_view excluded_affixes = "") const;

 private:
  using Index = std::map<std::string, std::set<size_t>>;

  /// The only video that has a name among the consecutive words of `stem`, or that has `stem` among those of its name.
  std::optional<size_t> find_by_words(const std::string& stem) const;

  std::map<size_t, std::string> first_names_;
  Index exact_;
  Index ids_;
  Index loose_;
  Index numbers_;    ///< By the number in a name that has just one.
  Index word_runs_;  ///< By each run of words in a name that has both letters and digits.
};

}  // namespace vitreo
