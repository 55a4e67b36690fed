#include "data/label_table.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/text.h"
#include "data/csv.h"

namespace vitreo {
namespace {

using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;
using Segments = std::vector<Segment>;

const Texts kNumberColumns = {
    "frame",           "time_s",           "cut",      "distance_um", "distance",    "jaw_closure",
    "distance_low_um", "distance_high_um", "tip_x_px", "tip_y_px",    "oct_tip_row", "oct_surface_row",
    "oct_loss_db"};
const Texts kConfidenceColumns = {"in_domain_confidence", "instrument_confidence", "forceps_confidence"};
const Texts kTextColumns = {"phase", "raw_phase", "action", "instrument"};

bool holds_numbers(const CsvFile& file, size_t column) {
  const std::string& name = file.header()[column];
  const std::string_view base_name = std::string_view(name).substr(name.starts_with("raw_") ? 4 : 0);
  if (std::ranges::contains(kNumberColumns, base_name) || std::ranges::contains(kConfidenceColumns, name)) return true;
  if (std::ranges::contains(kTextColumns, name)) return false;
  for (size_t row = 0; row < file.rows(); ++row) {
    if (!file.cell(row, column).empty() && !parse_number(file.cell(row, column))) return false;
  }
  return true;
}

const std::string& label_at(const Segments& segments, size_t row) {
  return segments.at(std::ranges::upper_bound(segments, row, {}, &Segment::end) - segments.begin()).label;
}

}  // namespace

void extend(Segments& segments, std::string_view label, size_t frames) {
  const size_t end = segments.empty() ? 0 : segments.back().end;
  if (segments.empty() || segments.back().label != label) segments.push_back({std::string(label), end, end});
  segments.back().end += frames;
}

Segments segments_of(std::span<const std::string> labels) {
  Segments segments;
  for (const std::string& label : labels) extend(segments, label, 1);
  return segments;
}

void LabelTable::blank(std::string_view name) {
  const auto column = std::ranges::find(columns_, name, &Column::name);
  if (column == columns_.end()) return;
  if (holds_text(name)) {
    column->values = Segments{{"", 0, rows_}};
  } else {
    column->values = Numbers(rows_, kMissing);
  }
}

void LabelTable::add(std::string name, Numbers values, int decimals) {
  const double scale = std::pow(10.0, decimals);
  for (double& value : values) value = std::round(value * scale) / scale + 0.0;  // adding zero turns -0 into 0
  const size_t rows = values.size();
  append({std::move(name), std::move(values)}, rows);
}

void LabelTable::add(std::string name, const Texts& values) {
  append({std::move(name), segments_of(values)}, values.size());
}

void LabelTable::append(Column column, size_t rows) {
  check_invariant(columns_.empty() || rows == rows_, "all columns are equally long");
  check_invariant(!has(column.name), "column names differ");
  rows_ = rows;
  columns_.push_back(std::move(column));
}

const LabelTable::Column* LabelTable::find(std::string_view name) const {
  const auto found = std::ranges::find(columns_, name, &Column::name);
  return found == columns_.end() ? nullptr : &*found;
}

Numbers LabelTable::numbers(std::string_view name) const {
  const Column* column = find(name);
  return column != nullptr ? std::get<Numbers>(column->values) : Numbers(rows_, kMissing);
}

Segments LabelTable::segments(std::string_view name) const {
  const Column* column = find(name);
  if (column != nullptr) return std::get<Segments>(column->values);
  Segments blank;
  extend(blank, "", rows_);
  return blank;
}

Texts LabelTable::texts(std::string_view name) const {
  Texts texts;
  for (const Segment& segment : segments(name)) texts.resize(segment.end, segment.label);
  return texts;
}

Texts LabelTable::names() const {
  Texts names(columns_.size());
  std::ranges::transform(columns_, names.begin(), &Column::name);
  return names;
}

bool LabelTable::holds_text(std::string_view name) const {
  const Column* column = find(name);
  return column != nullptr && std::holds_alternative<Segments>(column->values);
}

double LabelTable::number(std::string_view name, size_t row) const {
  const Column* column = find(name);
  return column != nullptr ? std::get<Numbers>(column->values).at(row) : kMissing;
}

std::string_view LabelTable::text(std::string_view name, size_t row) const {
  const Column* column = find(name);
  return column != nullptr ? label_at(std::get<Segments>(column->values), row) : std::string_view{};
}

Json LabelTable::row_json(size_t row) const {
  Json object = Json::object();
  for (const Column& column : columns_) {
    Json& cell = object[column.name];
    if (const auto* texts = std::get_if<Segments>(&column.values)) {
      if (const std::string& text = label_at(*texts, row); !text.empty()) cell = text;
    } else if (const double value = std::get<Numbers>(column.values).at(row); !std::isnan(value)) {
      cell = column.name == "frame" || column.name == "cut" ? Json(std::llround(value)) : Json(value);
    }
  }
  return object;
}

std::string LabelTable::to_csv() const {
  std::string csv;
  for (const Column& column : columns_) csv += csv_cell(column.name) + (&column == &columns_.back() ? '\n' : ',');
  for (size_t row = 0; row < rows_; ++row) {
    for (const Column& column : columns_) {
      if (const auto* texts = std::get_if<Segments>(&column.values)) {
        csv += csv_cell(label_at(*texts, row));
      } else if (const double value = std::get<Numbers>(column.values)[row]; !std::isnan(value)) {
        fmt::format_to(std::back_inserter(csv), "{}", value);
      }
      csv += &column == &columns_.back() ? '\n' : ',';
    }
  }
  return csv;
}

LabelTable LabelTable::read_csv(const fs::path& path) {
  Texts known = kNumberColumns;
  known.append_range(kTextColumns);
  const CsvFile file(path, known);
  LabelTable table;
  for (size_t column = 0; column < file.header().size(); ++column) {
    if (file.header()[column].empty()) continue;
    if (holds_numbers(file, column)) {
      Numbers numbers(file.rows());
      for (size_t row = 0; row < file.rows(); ++row) numbers[row] = file.number(row, column);
      table.append({file.header()[column], std::move(numbers)}, file.rows());
    } else {
      Segments segments;
      for (size_t row = 0; row < file.rows(); ++row) extend(segments, file.cell(row, column), 1);
      table.append({file.header()[column], std::move(segments)}, file.rows());
    }
  }
  return table;
}

}  // namespace vitreo
