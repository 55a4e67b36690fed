#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/files.h"

namespace vitreo {

constexpr size_t kMaxCsvColumns = 1000;

struct CsvRecord {
  size_t line;
  std::vector<std::string> cells;
};

/// A table as people and spreadsheets save it: commas, semicolons or tabs; quotes; blank rows; a title above the
/// header; names in any letter case; decimal commas.
class CsvFile {
 public:
  /// The header is the first row with a cell that is one of `header_names`; without one this is an InputError.
  CsvFile(const fs::path& path, std::span<const std::string> header_names);

  /// A table of records that are already split. `delimiter` decides whether "1,000" is ambiguous.
  CsvFile(fs::path path, const CsvRecord& header, std::span<const CsvRecord> rows, char delimiter);

  const fs::path& path() const { return path_; }

  /// Column names in lower case, with spaces as underscores.
  const std::vector<std::string>& header() const { return header_; }
  std::optional<size_t> column(std::string_view name) const;
  size_t required_column(std::string_view name) const;
  size_t rows() const { return lines_.size(); }

  /// The view lasts as long as the file.
  std::string_view cell(size_t row, size_t column) const { return cells_[row * header_.size() + column]; }
  std::string text(size_t row, size_t column) const { return std::string(cell(row, column)); }

  /// NaN for an empty cell. Anything else that is not a number is an InputError that names the line.
  double number(size_t row, size_t column) const;

  /// "file:line", to start a message about a row.
  std::string place(size_t row) const;

 private:
  void check_header(size_t line);

  /// Makes a row of the cells from index `first` on, unless all are empty.
  void finish_row(size_t first, size_t line);

  fs::path path_;
  char delimiter_ = ',';
  std::vector<std::string> header_;
  std::shared_ptr<std::deque<std::string>> texts_;  ///< The file, and then each cell that had quotes.
  std::vector<std::string_view> cells_;
  std::vector<size_t> lines_;
};

/// The records of `text` that are not blank. `first_line` is the number of its first line in `path`.
std::vector<CsvRecord> parse_records(const fs::path& path, std::string_view text, char delimiter,
                                     size_t first_line = 1);

/// The rows that are not blank, of a small table that may have no header.
std::vector<CsvRecord> read_records(const fs::path& path);

/// Text as one cell: quoted where needed, and never a formula to a spreadsheet. CsvFile reads the same text back.
std::string csv_cell(std::string_view text);

}  // namespace vitreo
