#include "data/annotations/workbook.h"

#include <archive.h>
#include <archive_entry.h>
#include <freexl.h>

#include <array>
#include <cmath>
#include <map>
#include <pugixml.hpp>
#include <ranges>
#include <regex>

#include "core/error.h"
#include "core/text.h"

// FreeXL 2.0 reads only .xls here. In .xlsx it drops inline strings, which openpyxl and pandas write, gives 0 for a
// formula's text and keeps only the last run of formatted text; in .ods it drops repeated strings.
namespace vitreo {
namespace {

constexpr size_t kMaxWorkbookBytes = size_t{128} << 20U;
constexpr size_t kMaxWorksheetRows = size_t{1} << 20U;
constexpr size_t kMaxWorkbookCells = 5'000'000;

/// Collects the cells of each worksheet, within the limits above.
class WorkbookBuilder {
 public:
  explicit WorkbookBuilder(const fs::path& path) : path_(path) {}

  /// `row` and `column` count from 0.
  void set_cell(size_t row, size_t column, std::string_view text) {
    text = trim(text);
    if (text.empty()) return;
    width_ = std::max(width_, column + 1);
    byte_count_ += text.size();
    std::vector<std::string>& cells = rows_[row];
    if (row >= kMaxWorksheetRows || column >= kMaxCsvColumns || byte_count_ > kMaxWorkbookBytes ||
        cell_count_ + rows_.size() * width_ > kMaxWorkbookCells || ++write_count_ > kMaxWorkbookCells) {
      throw InputError("{}: exceeds the limit of {} rows, {} columns, {} cells or {} MiB of text", path_,
                       kMaxWorksheetRows, kMaxCsvColumns, kMaxWorkbookCells, kMaxWorkbookBytes >> 20U);
    }
    cells.resize(std::max(cells.size(), column + 1));
    cells[column] = text;
  }

  /// Copies a cell down to `last_row`, in the rows that have other values.
  void fill_down(size_t row, size_t column, size_t last_row) {
    const auto source = rows_.find(row);
    if (source == rows_.end() || column >= source->second.size() || source->second[column].empty()) return;
    const std::string text = source->second[column];
    for (auto next = std::next(source); next != rows_.end() && next->first <= last_row; ++next)
      set_cell(next->first, column, text);
  }

  void finish_sheet(std::string name) {
    if (rows_.empty()) return;
    cell_count_ += rows_.size() * width_;
    Worksheet& sheet = sheets.emplace_back(std::move(name));
    for (auto& [row, cells] : rows_) {
      cells.resize(width_);
      sheet.rows.push_back({row + 1, std::move(cells)});
    }
    rows_.clear();
    width_ = 0;
  }

  std::vector<Worksheet> sheets;

 private:
  const fs::path& path_;
  std::map<size_t, std::vector<std::string>> rows_;
  size_t width_ = 0;
  size_t cell_count_ = 0;
  size_t write_count_ = 0;
  size_t byte_count_ = 0;
};

/// The XML members of a ZIP file.
class XmlArchive {
 public:
  explicit XmlArchive(const fs::path& path) : path_(path) {
    const std::string bytes = read_bytes(path, kMaxWorkbookBytes);
    const std::unique_ptr<archive, decltype(&archive_read_free)> zip(archive_read_new(), archive_read_free);
    archive_read_support_format_zip(zip.get());
    if (archive_read_open_memory(zip.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) throw_invalid();
    size_t byte_count = 0;
    std::array<char, size_t{1} << 16U> block{};
    for (archive_entry* entry = nullptr; archive_read_next_header(zip.get(), &entry) == ARCHIVE_OK;) {
      const std::string name = archive_entry_pathname(entry) != nullptr ? archive_entry_pathname(entry) : "";
      if (!name.ends_with(".xml") && !name.ends_with(".rels")) continue;
      while (const la_ssize_t size = archive_read_data(zip.get(), block.data(), block.size())) {
        if (size < 0) throw_invalid();
        byte_count += size;
        if (byte_count > kMaxWorkbookBytes)
          throw InputError("{}: unpacks to more than the limit of {} MiB", path, kMaxWorkbookBytes >> 20U);
        members_[name].append(block.data(), size);
      }
    }
  }

  bool contains(const std::string& name) const { return members_.contains(name); }

  pugi::xml_document parse(const std::string& name) const {
    pugi::xml_document document;
    if (!contains(name) ||
        !document.load_string(members_.at(name).c_str(), pugi::parse_default | pugi::parse_ws_pcdata) ||
        valid_text(members_.at(name)) != members_.at(name))
      throw_invalid();
    return document;
  }

  [[noreturn]] void throw_invalid() const {
    throw InputError("{}: is not a valid {} workbook, or has a password; save the worksheet as CSV", path_,
                     path_.extension());
  }

 private:
  const fs::path& path_;
  std::map<std::string, std::string> members_;
};

/// The name without its namespace prefix, which each program chooses for itself.
std::string_view get_local_name(const auto& node) {
  const std::string_view name = node.name();
  return name.substr(name.find(':') + 1);
}

/// The descendants of `node` along a path of local names such as "sheetData/row".
std::vector<pugi::xml_node> select_elements(pugi::xml_node node, std::string_view path) {
  std::vector<pugi::xml_node> nodes = {node};
  for (const std::string_view name : split(path, "/")) {
    for (const pugi::xml_node parent : std::exchange(nodes, {})) {
      for (const pugi::xml_node child : parent.children()) {
        if (get_local_name(child) == name) nodes.push_back(child);
      }
    }
  }
  return nodes;
}

pugi::xml_attribute get_attribute(pugi::xml_node node, std::string_view local_name) {
  for (const pugi::xml_attribute attribute : node.attributes()) {
    if (get_local_name(attribute) == local_name) return attribute;
  }
  return {};
}

std::string format_clock(double seconds) {
  const auto ms = std::llround(std::clamp(seconds, 0.0, 1e12) * 1000);
  return fmt::format("{}:{:02}:{:02}.{:03}", ms / 3600000, ms / 60000 % 60, ms / 1000 % 60, ms % 1000);
}

/// Spreadsheets show 15 significant digits, so 0.1 + 0.2 is 0.3.
std::string format_number(double value) { return fmt::format("{:.15g}", value); }

/// What a time format displays. A typed "1:05" is stored as 1 h 5 min, and is given back as "1:05".
enum class ClockFormat : uint8_t { none, hours_and_minutes, with_seconds };

ClockFormat classify_number_format(int id, const std::string& code) {
  if (id == 18 || id == 20) return ClockFormat::hours_and_minutes;
  if (id == 19 || id == 21 || id == 22 || (id >= 45 && id <= 47)) return ClockFormat::with_seconds;
  static const std::regex literal(R"("[^"]*"|\\.|\[[^hms][^\]]*\])");
  const std::string fields = std::regex_replace(lower(code.substr(0, 255)), literal, "");
  if (fields.contains('s')) return ClockFormat::with_seconds;
  return fields.contains('h') ? ClockFormat::hours_and_minutes : ClockFormat::none;
}

class XlsxReader {
 public:
  explicit XlsxReader(const fs::path& path) : archive_(path) {
    if (archive_.contains("xl/sharedStrings.xml")) {
      const pugi::xml_document strings = archive_.parse("xl/sharedStrings.xml");
      for (const pugi::xml_node item : select_elements(strings, "sst/si")) strings_.push_back(join_runs(item));
    }
    if (!archive_.contains("xl/styles.xml")) return;
    const pugi::xml_document styles = archive_.parse("xl/styles.xml");
    std::map<int, std::string> codes;
    for (const pugi::xml_node format : select_elements(styles, "styleSheet/numFmts/numFmt"))
      codes[format.attribute("numFmtId").as_int()] = format.attribute("formatCode").value();
    for (const pugi::xml_node style : select_elements(styles, "styleSheet/cellXfs/xf")) {
      const int id = style.attribute("numFmtId").as_int();
      formats_.push_back(classify_number_format(id, codes[id]));
    }
  }

  void read(WorkbookBuilder& builder) const {
    std::map<std::string, std::string> members;
    const pugi::xml_document links = archive_.parse("xl/_rels/workbook.xml.rels");
    for (const pugi::xml_node link : select_elements(links, "Relationships/Relationship")) {
      const std::string target = link.attribute("Target").value();
      members[link.attribute("Id").value()] = target.starts_with('/') ? target.substr(1) : "xl/" + target;
    }
    const pugi::xml_document workbook = archive_.parse("xl/workbook.xml");
    for (const pugi::xml_node sheet : select_elements(workbook, "workbook/sheets/sheet")) {
      if (std::string_view(sheet.attribute("state").as_string("visible")) != "visible") continue;
      read_sheet(archive_.parse(std::exchange(members[get_attribute(sheet, "id").value()], "")), builder);
      builder.finish_sheet(sheet.attribute("name").value());
    }
  }

 private:
  static std::string join_runs(pugi::xml_node item) {
    std::string text;
    for (const char* path : {"t", "r/t"}) {
      for (const pugi::xml_node run : select_elements(item, path)) text += run.text().get();
    }
    return text;
  }

  /// "B3" gives row 2 and column 1.
  std::pair<size_t, size_t> parse_reference(std::string_view reference) const {
    const size_t letter_count = reference.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (letter_count == 0 || letter_count > 3 || reference.size() > 10 ||
        !is_whole_number(reference.substr(letter_count)))
      archive_.throw_invalid();
    size_t column = 0;
    for (const char letter : reference.substr(0, letter_count)) column = 26 * column + (letter - 'A' + 1);
    return {std::stoul(std::string(reference.substr(letter_count))) - 1, column - 1};
  }

  std::string read_cell(pugi::xml_node cell) const {
    const std::string_view type = cell.attribute("t").as_string("n");
    const auto values = select_elements(cell, type == "inlineStr" ? "is" : "v");
    if (values.empty() || (type != "inlineStr" && type != "str" && values[0].text().empty())) {
      // A program that does not calculate formulas leaves no result, and the cell must not pass for an empty one.
      return select_elements(cell, "f").empty() ? "" : "#N/A";
    }
    if (type == "inlineStr") return join_runs(values[0]);
    const pugi::xml_text value = values[0].text();
    if (type == "s" && value.as_uint() >= strings_.size()) archive_.throw_invalid();
    if (type == "s") return strings_[value.as_uint()];
    const auto number = type == "n" ? parse_number(value.get()) : std::nullopt;
    if (!number) return value.get();
    const size_t style = cell.attribute("s").as_uint();
    const ClockFormat format = style < formats_.size() && *number >= 0 ? formats_[style] : ClockFormat::none;
    if (format == ClockFormat::none) return format_number(*number);
    const std::string clock = format_clock(*number * 86400);
    constexpr std::string_view kZeroSeconds = ":00.000";
    const bool omits_seconds = format == ClockFormat::hours_and_minutes && clock.ends_with(kZeroSeconds);
    return clock.substr(0, clock.size() - (omits_seconds ? kZeroSeconds.size() : 0));
  }

  void read_sheet(const pugi::xml_document& sheet, WorkbookBuilder& builder) const {
    size_t row_number = 0;
    for (const pugi::xml_node row : select_elements(sheet, "worksheet/sheetData/row")) {
      row_number = row.attribute("r").as_ullong(row_number + 1);
      size_t column = 0;
      for (const pugi::xml_node cell : select_elements(row, "c")) {
        if (const auto reference = cell.attribute("r")) column = parse_reference(reference.value()).second;
        builder.set_cell(row_number - 1, column++, read_cell(cell));
      }
    }
    for (const pugi::xml_node range : select_elements(sheet, "worksheet/mergeCells/mergeCell")) {
      const auto corners = split(range.attribute("ref").value(), ":");
      if (corners.size() != 2) continue;
      const auto [row, column] = parse_reference(corners[0]);
      builder.fill_down(row, column, parse_reference(corners[1]).first);
    }
  }

  XmlArchive archive_;
  std::vector<std::string> strings_;
  std::vector<ClockFormat> formats_;
};

std::string read_ods_cell(pugi::xml_node cell) {
  std::string text;
  for (const pugi::xml_node paragraph : select_elements(cell, "p")) {
    paragraph.find_node([&](pugi::xml_node node) {
      text += node.type() == pugi::node_pcdata ? node.value() : get_local_name(node) == "s" ? " " : "";
      return false;
    });
    text += ' ';
  }
  if (const auto number = get_attribute(cell, "value")) return format_number(number.as_double());
  static const std::regex duration(R"(PT(\d{1,9})H(\d\d?)M([\d.]{1,20})S)");
  std::cmatch fields;
  if (!std::regex_match(get_attribute(cell, "time-value").value(), fields, duration)) return text;
  const auto get_field = [&](int index) { return parse_number(fields.str(index)).value_or(0); };
  // As in .xlsx, hours and minutes alone are given as they are displayed.
  if (get_field(3) == 0 && std::ranges::count(text, ':') == 1 && get_field(1) > 0) return text;
  return format_clock(3600 * get_field(1) + 60 * get_field(2) + get_field(3));
}

void read_ods(const fs::path& path, WorkbookBuilder& builder) {
  const pugi::xml_document content = XmlArchive(path).parse("content.xml");
  for (const pugi::xml_node table : select_elements(content, "document-content/body/spreadsheet/table")) {
    std::vector<std::array<size_t, 3>> merged_ranges;
    size_t row = 0;
    table.find_node([&](pugi::xml_node node) {
      if (get_local_name(node) != "table-row") return false;
      const size_t row_count = get_attribute(node, "number-rows-repeated").as_uint(1);
      size_t column = 0;
      for (const pugi::xml_node cell : node.children()) {
        if (!get_local_name(cell).ends_with("table-cell")) continue;
        const size_t column_count = get_attribute(cell, "number-columns-repeated").as_uint(1);
        const std::string text(trim(read_ods_cell(cell)));
        for (size_t i = 0; !text.empty() && i < row_count * column_count; ++i)
          builder.set_cell(row + i / column_count, column + i % column_count, text);
        if (const size_t span = get_attribute(cell, "number-rows-spanned").as_uint(1); span > 1)
          merged_ranges.push_back({row, column, row + span - 1});
        column += column_count;
      }
      row += row_count;
      return false;
    });
    for (const auto& [first_row, column, last_row] : merged_ranges) builder.fill_down(first_row, column, last_row);
    builder.finish_sheet(get_attribute(table, "name").value());
  }
}

std::string read_xls_cell(const FreeXL_CellValue& cell) {
  if (cell.type == FREEXL_CELL_INT) return std::to_string(cell.value.int_value);
  if (cell.type == FREEXL_CELL_DOUBLE) return format_number(cell.value.double_value);
  return cell.type == FREEXL_CELL_NULL || cell.value.text_value == nullptr ? "" : valid_text(cell.value.text_value);
}

void read_xls(const fs::path& path, WorkbookBuilder& builder) {
  const auto check = [&](int status) {
    if (status == FREEXL_OK) return;
    throw InputError("{}: is not a valid .xls workbook (FreeXL status {}); save it as .xlsx or CSV", path, status);
  };
  read_bytes(path, kMaxWorkbookBytes);  // for the size limit, and the message about a missing file
  const void* handle = nullptr;
  const int status = freexl_open(path.c_str(), &handle);
  const std::unique_ptr<const void, decltype(&freexl_close)> workbook(handle, freexl_close);
  check(status);
  unsigned sheet_count = 0;
  check(freexl_get_worksheets_count(handle, &sheet_count));
  for (unsigned sheet = 0; sheet < sheet_count; ++sheet) {
    const char* name = nullptr;
    unsigned row_count = 0;
    unsigned short column_count = 0;
    check(freexl_get_worksheet_name(handle, sheet, &name));
    check(freexl_select_active_worksheet(handle, sheet));
    check(freexl_worksheet_dimensions(handle, &row_count, &column_count));
    for (unsigned row = 0; row < row_count; ++row) {
      for (unsigned column = 0; column < column_count; ++column) {
        FreeXL_CellValue cell{};
        check(freexl_get_cell_value(handle, row, column, &cell));
        builder.set_cell(row, column, read_xls_cell(cell));
      }
    }
    builder.finish_sheet(name != nullptr ? valid_text(name) : "");
  }
}

}  // namespace

bool is_workbook(const fs::path& path) {
  return std::ranges::contains(split(".xlsx .xlsm .xls .ods", " "), lower(path.extension().string()));
}

std::vector<Worksheet> read_workbook(const fs::path& path) {
  WorkbookBuilder builder(path);
  const std::string extension = lower(path.extension().string());
  if (extension == ".xls") {
    read_xls(path, builder);
  } else if (extension == ".ods") {
    read_ods(path, builder);
  } else {
    XlsxReader(path).read(builder);
  }
  return std::move(builder.sheets);
}

}  // namespace vitreo
