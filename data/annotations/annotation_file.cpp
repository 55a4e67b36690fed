#include "data/annotations/annotation_file.h"

#include <ranges>

#include "core/error.h"
#include "data/annotations/annotation_lines.h"
#include "data/annotations/time_cell.h"
#include "data/annotations/workbook.h"

namespace vitreo {
namespace {

constexpr size_t kMaxAnnotationBytes = size_t{256} << 20U;

/// The evidence that a row is a header.
struct HeaderScore {
  enum Level : uint8_t { kNone, kOneName, kComplete };

  Level level = kNone;
  std::ptrdiff_t known_name_count = 0;

  auto operator<=>(const HeaderScore&) const = default;
};

bool is_time_cell(std::string_view cell) { return parse_time_cell(cell).has_value(); }

HeaderScore score_header(std::vector<std::string_view> cells, AnnotationKind kind, const ColumnOverrides& overrides) {
  const bool has_index_column = cells.size() > 1 && cells[0].empty();
  std::erase(cells, "");
  // "0:10 start, end" is an annotation, whatever its words.
  if (cells.empty() || std::ranges::any_of(cells, is_time_cell) || is_time_cell(cells[0].substr(0, cells[0].find(' '))))
    return {};
  const auto count = [&](const auto& predicate) { return std::ranges::count_if(cells, predicate); };
  const auto requested_count = count([&](std::string_view cell) { return overrides.has_column(cell); });
  const auto known_count = count(is_annotation_column) + 2 * requested_count;
  const bool has_time = count([](std::string_view cell) { return parse_time_header(cell).has_value(); }) > 0;
  if (known_count >= 2 && (has_time || requested_count > 0 || kind != AnnotationKind::phases))
    return {HeaderScore::kComplete, known_count};
  const bool has_label =
      count([](std::string_view cell) {
        return find_name_rank(cell, column_names::kPhase) || find_name_rank(cell, column_names::kLabel);
      }) > 0;
  if (kind != AnnotationKind::phases || (cells.size() < 2 && !has_index_column) || !(has_time || has_label)) return {};
  return {HeaderScore::kOneName, known_count};
}

struct HeaderRow {
  HeaderScore score;
  size_t index = 0;
  char delimiter = ',';
};

HeaderRow find_header(std::span<const std::string_view> lines, AnnotationKind kind, const ColumnOverrides& overrides) {
  HeaderRow best;
  for (size_t index = 0; index < std::min(lines.size(), kMaxTitleLines); ++index) {
    for (const char delimiter : {',', ';', '\t'}) {
      std::vector<std::string_view> cells;
      for (const auto cell : lines[index] | std::views::split(delimiter) | std::views::take(kMaxCsvColumns))
        cells.push_back(trim(std::string_view(cell)));
      if (const HeaderScore score = score_header(cells, kind, overrides); score > best.score)
        best = {score, index, delimiter};
    }
  }
  return best;
}

HeaderRow find_header(const Worksheet& sheet, AnnotationKind kind, const ColumnOverrides& overrides) {
  HeaderRow best;
  for (size_t index = 0; index < std::min(sheet.rows.size(), kMaxTitleLines); ++index) {
    std::vector<std::string_view> cells(sheet.rows[index].cells.begin(), sheet.rows[index].cells.end());
    if (const HeaderScore score = score_header(cells, kind, overrides); score > best.score) best = {score, index};
  }
  return best;
}

/// Empty unless the records are a table with a column of times. A row of names directly above it is its header;
/// otherwise its columns are named by their numbers.
std::optional<CsvFile> make_unnamed_table(const fs::path& path, std::span<const CsvRecord> records, char delimiter) {
  const auto first = std::ranges::find_if(
      records, [](const CsvRecord& record) { return std::ranges::any_of(record.cells, is_time_cell); });
  const std::span rows(first, records.end());
  if (rows.empty() || records.size() - rows.size() > kMaxTitleLines) return std::nullopt;
  const size_t width = first->cells.size();
  const auto is_time_column = [&](size_t column) {
    return std::ranges::all_of(
        rows, [&](const CsvRecord& row) { return row.cells.size() == width && is_time_cell(row.cells[column]); });
  };
  if (width - std::ranges::count(first->cells, "") < 2 ||
      std::ranges::none_of(std::views::iota(size_t{0}, width), is_time_column))
    return std::nullopt;
  CsvRecord header{first->line};
  for (size_t column = 0; column < width; ++column) header.cells.push_back(std::to_string(column + 1));
  if (first != records.begin() && first[-1].cells.size() == width && !std::ranges::contains(first[-1].cells, ""))
    header = first[-1];
  return CsvFile(path, header, rows, delimiter);
}

void check_is_not_structured_text(const fs::path& path, std::string_view text) {
  text = trim(text);
  if (text.starts_with("<?xml")) {
    throw InputError(
        "{}: is XML, which is not read; export a table, in ELAN with File > Export As > Tab-delimited Text", path);
  }
  const bool is_json_array = text.starts_with('[') && trim(text.substr(1, 100)).find_first_of("{[\"") == 0;
  if (is_json_array || (text.starts_with('{') && text.ends_with('}')) || lower(path.extension().string()) == ".json") {
    throw InputError(
        "{}: is JSON, which is read only as narration; convert its records to CSV with: jq -rs '[.. | objects | "
        "map_values(scalars)] | max_by([(map(numbers) | length), length]) as $first | ($first | keys_unsorted) as "
        "$keys "
        "| $keys, (.[] | select(has($keys[0]) and has($keys[-1])) | [.[$keys[]]]) | @csv' IN.json > OUT.csv",
        path);
  }
}

}  // namespace

AnnotationFile::AnnotationFile(const fs::path& path, AnnotationKind kind, const ColumnOverrides& overrides)
    : track_{path, kind} {
  if (is_workbook(path)) {
    load_workbook(overrides);
  } else {
    load_text(overrides);
  }
}

void AnnotationFile::load_text(const ColumnOverrides& overrides) {
  const fs::path& path = track_.path;
  const std::string text = read_text(path, kMaxAnnotationBytes);
  const std::string extension = lower(path.extension().string());
  const bool is_abstract = track_.kind == AnnotationKind::abstract;
  if (!is_abstract || extension == ".json") check_is_not_structured_text(path, text);
  const std::vector<std::string_view> lines = lines_of(text);
  const HeaderRow header = find_header(lines, track_.kind, overrides);
  if (header.score.level != HeaderScore::kNone && (!is_abstract || extension == ".csv" || extension == ".tsv")) {
    const auto records = parse_records(path, std::string_view(text).substr(lines[header.index].data() - text.data()),
                                       header.delimiter, header.index + 1);
    if (records.empty()) throw InputError("{}:{}: has an empty header", path, header.index + 1);
    const CsvFile file(path, records[0], std::span(records).subspan(1), header.delimiter);
    return add_table({file, track_.kind, overrides, true});
  }
  const std::string_view last_line = trim(text).substr(trim(text).find_last_of("\r\n") + 1);
  for (const char delimiter : {'\t', ';', ','}) {
    if (track_.kind != AnnotationKind::phases || !last_line.contains(delimiter)) continue;
    if (auto file = make_unnamed_table(path, parse_records(path, text, delimiter), delimiter))
      return add_table({std::move(*file), track_.kind, overrides, false});
  }
  if (overrides.phase || !overrides.times.empty())
    throw InputError("{}: has no header with the names in --columns, and is not a table without a header", path);
  load_lines(lines);
}

void AnnotationFile::load_workbook(const ColumnOverrides& overrides) {
  std::vector<Worksheet> sheets = read_workbook(track_.path);
  std::vector<std::pair<Worksheet*, HeaderRow>> tables;
  tables.reserve(sheets.size());
  for (Worksheet& sheet : sheets) tables.emplace_back(&sheet, find_header(sheet, track_.kind, overrides));
  const auto get_level = [](const auto& table) { return table.second.score.level; };
  if (tables.empty()) throw InputError("{}: has no visible worksheet with values", track_.path);
  std::ranges::stable_sort(tables, std::greater{}, get_level);
  tables.erase(std::ranges::find_if(tables.begin() + 1, tables.end(),
                                    [&](const auto& table) { return get_level(table) != HeaderScore::kComplete; }),
               tables.end());
  for (const auto& [sheet, header] : tables) {
    const fs::path path = sheets.size() == 1 ? track_.path : fs::path(fmt::format("{}[{}]", track_.path, sheet->name));
    const std::span rows = std::span(sheet->rows).subspan(header.index);
    if (header.score.level != HeaderScore::kNone) {
      // Cells to the right of the header are remarks.
      const size_t width =
          std::ranges::find_last_if_not(rows[0].cells, &std::string::empty).begin() - rows[0].cells.begin() + 1;
      for (CsvRecord& row : rows) row.cells.resize(width);
      add_table({CsvFile(path, rows[0], rows.subspan(1), ','), track_.kind, overrides, true},
                tables.size() > 1 ? sheet->name : "");
    } else if (auto file = track_.kind == AnnotationKind::phases ? make_unnamed_table(path, rows, ',') : std::nullopt) {
      add_table({std::move(*file), track_.kind, overrides, false});
    } else {
      std::vector<std::string> lines(rows.back().line);
      for (const CsvRecord& row : rows) lines[row.line - 1] = fmt::format("{}", fmt::join(row.cells, "\t"));
      load_lines(std::vector<std::string_view>(lines.begin(), lines.end()));
    }
  }
}

void AnnotationFile::load_lines(std::span<const std::string_view> lines) {
  if (track_.kind == AnnotationKind::abstract) {
    track_.entries.push_back({.text = single_spaced(fmt::format("{}", fmt::join(lines, " ")))});
    return;
  }
  track_ = read_annotation_lines(track_.path, track_.kind, lines);
  if (track_.entries.empty()) {
    throw InputError("{}: has neither a header such as start_s,end_s,{} nor lines that start with a time", track_.path,
                     track_.kind == AnnotationKind::phases ? "phase" : "text");
  }
}

void AnnotationFile::add_table(AnnotationTable table, const std::string& default_video) {
  for (const std::string& cell : table.list_videos()) {
    if (!videos_.try_emplace(cell.empty() ? default_video : cell, tables_.size(), cell).second)
      throw InputError("{}: two worksheets have rows for the video {:?}; hide or delete one", track_.path, cell);
  }
  tables_.push_back(std::move(table));
}

std::vector<std::string> AnnotationFile::list_videos() const {
  if (tables_.empty()) return {""};
  return videos_ | std::views::keys | std::ranges::to<std::vector>();
}

AnnotationTrack AnnotationFile::read(const std::string& video) const {
  if (tables_.empty()) return track_;
  const VideoRows& rows = videos_.at(video);
  return tables_[rows.table_index].read(rows.video_cell);
}

}  // namespace vitreo
