#pragma once

#include "data/csv.h"

namespace vitreo {

struct Worksheet {
  std::string name;
  std::vector<CsvRecord> rows;  ///< The rows that have values, all of one width. `line` is the row's number.
};

/// By the extension: .xlsx, .xlsm, .xls or .ods.
bool is_workbook(const fs::path& path);

/// The visible worksheets that have values. A time is given as text such as "0:01:05.500", and a formula as its stored
/// result. In .xlsx and .ods files, every row of a merged range has the range's value in its first column.
std::vector<Worksheet> read_workbook(const fs::path& path);

}  // namespace vitreo
