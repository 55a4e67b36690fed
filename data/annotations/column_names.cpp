#include "data/annotations/column_names.h"

#include <ranges>

#include "core/error.h"
#include "data/annotations/names.h"

namespace vitreo {
namespace {

bool contains_word(std::string_view words, std::string_view word) {
  return std::ranges::contains(split(words, " "), word);
}

/// Removes the first of `words` that is a prefix or suffix of `name`.
bool remove_affix(std::string& name, std::string_view words) {
  for (const std::string_view word : split(words, " ")) {
    if (!name.starts_with(word) && !name.ends_with(word)) continue;
    name.erase(name.starts_with(word) ? 0 : name.size() - word.size(), word.size());
    return true;
  }
  return false;
}

}  // namespace

std::string normalize_column_name(std::string_view name) {
  std::string letters = folded(name);
  std::erase_if(letters, [](char c) { return std::string_view(" .:()[]/#\"").contains(c); });
  return letters;
}

std::optional<size_t> find_name_rank(std::string_view name, std::string_view names) {
  const auto candidates = split(names, " ");
  const auto found = std::ranges::find(candidates, normalize_column_name(name));
  if (found == candidates.end()) return std::nullopt;
  return found - candidates.begin();
}

std::optional<TimeHeader> parse_time_header(std::string_view header) {
  static const std::map<TimeUnit, std::string_view> unit_names = {
      {TimeUnit::seconds, "s sec secs second seconds inseconds mmss mss hhmmss hmmss minsec hhmmssms ssmsec"},
      {TimeUnit::unstated, "tc hhmmssff pal ntsc"},
      {TimeUnit::milliseconds, "ms msec millis milliseconds"},
      {TimeUnit::minutes, "min mins minutes"},
      {TimeUnit::frames, "frame frames frameno framenr framenum framenumber frameid frameidx frameindex"}};
  std::string name = normalize_column_name(header);
  if (name.empty()) return std::nullopt;
  if (contains_word("in inpoint intime timein tcin timecodein recordin", name)) return TimeHeader{TimeRole::start};
  if (contains_word("out outpoint outtime timeout tcout timecodeout recordout", name)) return TimeHeader{TimeRole::end};
  TimeHeader result;
  if (remove_affix(name, "start begin from onset first")) {
    result.role = TimeRole::start;
  } else if (remove_affix(name, "end stop until finish last to")) {
    result.role = TimeRole::end;
  } else if (remove_affix(name, "duration")) {
    result.role = TimeRole::duration;
  } else {
    result.states_role = false;
  }
  if (result.states_role) remove_affix(name, "phase step segment");
  remove_affix(name, "timestamp timecode time");
  if (name.empty()) return result;
  for (const auto& [unit, names] : unit_names) {
    if (contains_word(names, name)) return TimeHeader{result.role, unit, result.states_role};
  }
  return std::nullopt;
}

bool is_qualified_phase_name(std::string_view name) {
  const std::string letters = normalize_column_name(name);
  return letters.contains("phase") &&
         std::ranges::none_of(split("conf prob score comment note descr duration start end time count", " "),
                              [&](std::string_view word) { return letters.contains(word); });
}

bool is_annotation_column(std::string_view name) {
  using namespace column_names;
  return parse_time_header(name) ||
         std::ranges::any_of(std::array{kVideo, kPhase, kLabel, kText, kFreeText},
                             [&](std::string_view names) { return find_name_rank(name, names).has_value(); });
}

bool ColumnOverrides::has_column(std::string_view name) const {
  const auto matches = [letters = normalize_column_name(name)](const std::string& column) {
    return !letters.empty() && normalize_column_name(column) == letters;
  };
  return matches(video.value_or("")) || matches(phase.value_or("")) ||
         std::ranges::any_of(times | std::views::values, matches, &TimeColumn::column);
}

ColumnOverrides parse_column_overrides(std::string_view text) {
  ColumnOverrides overrides;
  for (const std::string_view pair : split(text, ",")) {
    const size_t separator = pair.find('=');
    const std::string key = separator == std::string_view::npos ? "" : lower(trim(pair.substr(0, separator)));
    const std::string column(trim(pair.substr(separator + 1)));
    if (key == "video") {
      overrides.video = column;
    } else if (key == "phase" && !column.empty()) {
      overrides.phase = column;
    } else if (key == "tier") {
      overrides.tier = column;
    } else if (const auto header = parse_time_header(key)) {
      overrides.times[header->role] = {column, header->unit};
    } else {
      throw InputError(
          "--columns: expected KEY=COLUMN with a key of start, end, duration, phase, video or tier, not {:?}", pair);
    }
  }
  return overrides;
}

}  // namespace vitreo
