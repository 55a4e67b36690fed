#include "data/importing/name_index.h"

#include <ranges>

#include "core/error.h"
#include "core/text.h"
#include "data/annotations/names.h"
#include "data/video/video_reader.h"

namespace vitreo {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// "Case007" gives "case" and "7".
std::vector<std::string> pieces_of(const std::string& name) {
  std::vector<std::string> pieces;
  char before = ' ';
  for (const char c : folded(name)) {
    if (c != ' ') {
      if (before == ' ' || is_digit(c) != is_digit(before)) pieces.emplace_back();
      if (pieces.back() == "0") pieces.back().clear();
      pieces.back() += c;
    }
    before = c;
  }
  return pieces;
}

std::string loose_key(const std::string& name) { return fmt::format("{}", fmt::join(pieces_of(name), " ")); }

bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

constexpr std::string_view kWordSeparators = " ._-()[]";

/// Calls `visit(before, run, after)` for each run of consecutive words in `name`, all in the form of `loose_key`.
void for_each_word_run(const std::string& name, const auto& visit) {
  const auto words = split(name, kWordSeparators);
  const auto join = [&](size_t first, size_t end) {
    return loose_key(fmt::format("{}", fmt::join(std::span(words).subspan(first, end - first), " ")));
  };
  for (size_t first = 0; first < words.size(); ++first) {
    for (size_t end = first + 1; end <= words.size(); ++end)
      visit(join(0, first), join(first, end), join(end, words.size()));
  }
}

/// Whether `run` can stand for a name on its own: "clip 1" cannot in "clip 1 2", nor "7" in "label 7 v 2".
bool is_separable(const std::string& before, const std::string& run, const std::string& after) {
  if (run.empty()) return false;
  if (run.find_first_not_of("0123456789 ") == std::string::npos) return !has_digit(before) && !has_digit(after);
  const bool continues_number = is_digit(run.back()) && !after.empty() && is_digit(after[0]);
  const bool follows_number = is_digit(run[0]) && !before.empty() && is_digit(before.back());
  return !continues_number && !follows_number;
}

}  // namespace

std::string remove_affixes(std::string stem, std::string_view affixes) {
  const auto is_affix = [known = split(affixes, " ")](std::string_view word) {
    return std::ranges::contains(known, lower(word));
  };
  for (auto words = split(stem, kWordSeparators); !words.empty(); words = split(stem, kWordSeparators)) {
    if (is_affix(words.back())) {
      stem.resize(words.back().data() - stem.data());
      stem.resize(stem.find_last_not_of(" ._-([") + 1);
    } else if (is_affix(words[0])) {
      stem.erase(0, words[1].data() - stem.data());
    } else {
      break;
    }
  }
  return stem;
}

void NameIndex::add(const std::string& name, size_t video) {
  first_names_.try_emplace(video, name);
  exact_[folded(name)].insert(video);
  loose_[loose_key(name)].insert(video);
  std::vector<std::string> numbers = pieces_of(name);
  std::erase_if(numbers, std::not_fn(is_whole_number));
  if (numbers.size() == 1) numbers_[numbers[0]].insert(video);
  for_each_word_run(name, [&](const std::string& before, const std::string& run, const std::string& after) {
    if (has_digit(run) && is_separable(before, run, after)) word_runs_[run].insert(video);
  });
}

void NameIndex::add_id(const std::string& id, size_t video) {
  if (!id.empty()) ids_[id].insert(video);
}

std::string NameIndex::examples() const {
  return fmt::format("{}{}", fmt::join(first_names_ | std::views::values | std::views::take(3), ", "),
                     videos() > 3 ? ", ..." : "");
}

std::optional<size_t> NameIndex::find(const std::string& name) const {
  std::string text = name;
  std::ranges::replace(text, '\\', '/');
  fs::path path = text;
  if (is_video_file(path) || path.extension() == "." || path.extension() == ".eaf") path.replace_extension();
  for (const std::string spelling :
       {fs::path(name), path.parent_path().filename() / path.filename(), path.filename()}) {
    for (const auto& [index, key] : {std::pair(&exact_, folded(spelling)),
                                     {&loose_, loose_key(spelling)},
                                     {&numbers_, loose_key(spelling)},
                                     {&ids_, spelling}}) {
      const auto found = index->find(key);
      if (found != index->end() && found->second.size() == 1) return *found->second.begin();
    }
  }
  return std::nullopt;
}

std::optional<size_t> NameIndex::find_by_words(const std::string& stem) const {
  std::set<size_t> videos;
  size_t longest = 0;
  for_each_word_run(stem, [&](const std::string& before, const std::string& run, const std::string& after) {
    const auto found = loose_.find(run);
    if (found == loose_.end() || run.size() < longest || !is_separable(before, run, after)) return;
    if (std::exchange(longest, run.size()) < run.size()) videos.clear();
    videos.insert(found->second.begin(), found->second.end());
  });
  if (const auto found = word_runs_.find(loose_key(stem)); videos.empty() && found != word_runs_.end())
    videos = found->second;
  return videos.size() == 1 ? std::optional(*videos.begin()) : std::nullopt;
}

std::optional<NameIndex::Match> NameIndex::find_file(const fs::path& directory, const std::string& stem,
                                                     std::string_view known_affixes,
                                                     std::string_view excluded_affixes) const {
  const std::string directory_name = fs::absolute(directory / "x").lexically_normal().parent_path().filename();
  if (const auto video = find(fmt::format("{}/{}", directory_name, stem)))
    return Match{*video, MatchKind::without_affix};
  const std::string name = remove_affixes(stem, known_affixes);
  if (const auto video = find(name.empty() ? directory_name : fmt::format("{}/{}", directory_name, name))) {
    // "labels_1" may also be the first of several tables about many videos.
    const bool is_certain = stem.starts_with(name) || !is_whole_number(name);
    return Match{*video, is_certain ? MatchKind::with_known_affix : MatchKind::with_other_affix};
  }
  if (remove_affixes(name, excluded_affixes) != name) return std::nullopt;
  for (const std::string& candidate : {stem, name}) {
    if (const auto video = find_by_words(candidate)) return Match{*video, MatchKind::with_other_affix};
  }
  return std::nullopt;
}

}  // namespace vitreo
