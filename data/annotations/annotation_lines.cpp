#include "data/annotations/annotation_lines.h"

#include <cmath>
#include <ranges>
#include <regex>

#include "core/error.h"
#include "data/annotations/column_names.h"
#include "data/annotations/time_cell.h"

namespace vitreo {
namespace {

using LineSpan = std::span<const std::string_view>;

/// Removes trailing delimiters and enclosing quotes.
std::string clean_label(std::string_view text) {
  text = trim(text.substr(0, text.find_last_not_of(",; \t") + 1));
  if (text.size() > 1 && text.starts_with('"') && text.ends_with('"')) text = text.substr(1, text.size() - 2);
  return single_spaced(text);
}

/// In "25 Peeling" the number is a time only if it increases from line to line; otherwise it is part of the label.
bool has_increasing_numbers(LineSpan lines) {
  std::vector<double> numbers;
  for (const std::string_view line : lines) {
    const auto words = split(line, " ");
    if (const auto number = words.size() > 1 ? parse_number(words[0]) : std::nullopt) numbers.push_back(*number);
  }
  const auto increase_count = std::ranges::count(numbers | std::views::pairwise_transform(std::less{}), true);
  return 2 * increase_count >= std::ssize(numbers) && 2 * numbers.size() > lines.size() - std::ranges::count(lines, "");
}

/// Parses "1:05 Peeling", "1:05 - 2:10: Peeling" or "65.0<tab>130.0<tab>Peeling", and appends it to `track`.
bool add_timed_line(std::string_view line, const std::string& location, bool allows_bare_number,
                    AnnotationTrack& track) {
  const auto make_pattern = [](std::string_view decimal_marks) {
    const std::string time = fmt::format(R"((\d+:\d+:\d+;\d\d|\d+(?::\d+)*(?:[{}]\d+)?))", decimal_marks);
    return std::regex(
        fmt::format(R"(^[\[(]?{0}(?:(?:[\s,;]+|\s*(?:-+>?|–|—|to)\s*){0})?[\])]?((?:[\s,;:|-]|–|—)+))", time));
  };
  static const std::regex with_points = make_pattern(".");
  static const std::regex with_commas = make_pattern(".,");
  if (line.find_first_of("0123456789") > 1) return false;
  const std::string head(line.substr(0, 100));
  std::smatch match;
  if (!std::regex_search(head, match, head.find_first_of(";\t") != std::string::npos ? with_commas : with_points))
    return false;
  const bool is_bare_number =
      !match.str(1).contains(':') && !match[2].matched && match.str(3).find_first_of(",;\t") == std::string::npos;
  const std::string words = clean_label(line.substr(match.length(0)));
  if (is_bare_number && !allows_bare_number) return false;
  const auto parse = [&](const std::string& text) {
    const auto time = text.empty() ? TimeCell{kMissing} : parse_time_cell(text);
    if (!time) throw InputError("{}: {:?} is not a time; write 65.5, 1:05.5 or 0:01:05.5", location, text);
    apply_cell_unit(track, *time);
    return *time;
  };
  const TimeCell start = parse(match.str(1));
  const TimeCell end = parse(match.str(2));
  track.entries.push_back({start.value, end.value, {}, words, location, start.frames, end.frames});
  return true;
}

void read_timed_lines(LineSpan lines, AnnotationTrack& track) {
  const bool allows_bare_number = has_increasing_numbers(lines);
  for (size_t i = 0; i < lines.size() && (i < kMaxTitleLines || !track.entries.empty()); ++i) {
    if (split(lines[i], ",;").empty()) continue;
    const std::string location = fmt::format("{}:{}", track.path, i + 1);
    if (!add_timed_line(trim(lines[i]), location, allows_bare_number, track)) {
      if (track.entries.empty()) continue;
      throw InputError("{}: expected a time and then words, as on the lines above", location);
    }
    if (track.kind != AnnotationKind::phases) continue;
    AnnotationTrack::Entry& entry = track.entries.back();
    std::swap(entry.phase, entry.text);
    if (split(lines[i], is_timecode(track.unit) ? "\t" : ";\t").size() > (std::isnan(entry.end) ? 2 : 3)) {
      throw InputError("{}: has more columns than times and a phase; add a header such as start_s,end_s,phase",
                       location);
    }
  }
}

/// MS-TCN starts a prediction with "### Frame level recognition: ###", and writes all labels on the next line.
bool has_mstcn_title(LineSpan lines) {
  const auto title = std::ranges::find_if(lines, [](std::string_view line) { return !trim(line).empty(); });
  return title != lines.end() && trim(*title).starts_with("###") &&
         std::none_of(title + 1, lines.end(), [](std::string_view line) { return line.contains(':'); });
}

/// The index of the line after a header such as `phase`, or after any comment lines.
size_t find_first_label(LineSpan lines) {
  for (size_t i = 0; i < std::min(lines.size() - 1, kMaxTitleLines); ++i) {
    const std::string name = clean_label(lines[i]);
    const bool is_header = i == 0 ? is_annotation_column(name) : find_name_rank(name, column_names::kPhase).has_value();
    if (is_header && std::ranges::count(lines, lines[i]) == 1) return i + 1;
  }
  return std::ranges::find_if(lines, [](std::string_view line) { return !line.starts_with('#'); }) - lines.begin();
}

/// One label on each line or, after MS-TCN's `###` line, labels separated by spaces.
void read_frame_labels(LineSpan lines, AnnotationTrack& track) {
  while (!lines.empty() && clean_label(lines.back()).empty()) lines = lines.first(lines.size() - 1);
  if (lines.empty()) return;
  const auto first_line = std::ranges::find_if(lines, [](std::string_view line) { return !trim(line).empty(); });
  const bool is_space_separated = has_mstcn_title(lines);
  if (!is_space_separated && split(lines.back(), ",;\t").size() > 2) return;
  track.unit = TimeUnit::frames;
  track.start_source = StartSource::row_index;
  const size_t first = is_space_separated ? first_line - lines.begin() + 1 : find_first_label(lines);
  for (size_t i = first; i < lines.size(); ++i) {
    const std::string location = fmt::format("{}:{}", track.path, i + 1);
    for (const std::string_view label : is_space_separated ? split(lines[i], " \t") : std::vector{lines[i]})
      track.entries.push_back({static_cast<double>(track.entries.size()), kMissing, clean_label(label), {}, location});
  }
}

}  // namespace

AnnotationTrack read_annotation_lines(const fs::path& path, AnnotationKind kind, LineSpan lines) {
  AnnotationTrack track{path, kind};
  const bool is_label_list = kind == AnnotationKind::phases && has_mstcn_title(lines);
  if (!is_label_list) read_timed_lines(lines, track);
  if (track.entries.empty() && kind == AnnotationKind::phases) read_frame_labels(lines, track);
  return track;
}

}  // namespace vitreo
