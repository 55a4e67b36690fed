#pragma once

#include "data/annotations/column_names.h"
#include "data/csv.h"

namespace vitreo {

/// The role of each column of an annotation table.
struct Columns {
  std::optional<size_t> video;
  std::optional<size_t> start;  ///< Empty if row i labels frame i.
  std::optional<size_t> end;
  std::optional<size_t> duration;
  std::optional<size_t> phase;
  std::optional<size_t> text;
  std::optional<size_t> event_type;  ///< Holds START or STOP, in a table with one row for each boundary.
  std::optional<size_t> tier;
  TimeUnit unit = TimeUnit::unstated;
  StartSource start_source = StartSource::row_index;
  bool has_merged_phases = false;  ///< An empty phase cell repeats the one above it.
  std::vector<size_t> rows;        ///< The rows of the selected tier, or all rows.
};

/// Assigns roles by `overrides`, then by header names, then by cell values. `has_header` is false if no header name is
/// known. If more than one column fits a role, the InputError names them.
Columns find_columns(const CsvFile& file, AnnotationKind kind, const ColumnOverrides& overrides, bool has_header);

/// "start=von,end=bis,phase=schritt".
std::string format_columns(const CsvFile& file, const Columns& columns);

}  // namespace vitreo
