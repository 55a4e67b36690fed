#pragma once

#include <limits>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/files.h"

namespace vitreo {

/// Stands for a value that does not exist.
constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

/// Frames `first` to below `end` have one label.
struct Segment {
  std::string label;
  size_t first;
  size_t end;
};

/// Adds frames after the last segment.
void extend(std::vector<Segment>& segments, std::string_view label, size_t frames);

std::vector<Segment> segments_of(std::span<const std::string> labels);

/// Named columns with one row per frame: the contents of labels.csv, or of a file of predictions.
/// A missing value is NaN or empty text, and so is every value of a column that the table lacks.
class LabelTable {
 public:
  /// Rounds to `decimals`, so that a table holds the same values before and after it is stored.
  void add(std::string name, std::vector<double> values, int decimals);
  void add(std::string name, const std::vector<std::string>& values);

  void remove(std::string_view name) {
    std::erase_if(columns_, [&](const Column& column) { return column.name == name; });
  }

  /// Keeps the column, if there is one, but none of its values.
  void blank(std::string_view name);

  size_t rows() const { return rows_; }
  bool has(std::string_view name) const { return find(name) != nullptr; }

  std::vector<double> numbers(std::string_view name) const;
  std::vector<std::string> texts(std::string_view name) const;
  std::vector<Segment> segments(std::string_view name) const;
  double number(std::string_view name, size_t row) const;
  std::string_view text(std::string_view name, size_t row) const;

  std::vector<std::string> names() const;
  bool holds_text(std::string_view name) const;

  /// One row as an object, with null for missing values.
  Json row_json(size_t row) const;
  std::string to_csv() const;

  /// Columns that Vitreo defines as numbers must hold numbers; any other column is text unless every cell is a number.
  static LabelTable read_csv(const fs::path& path);

 private:
  struct Column {
    std::string name;
    std::variant<std::vector<double>, std::vector<Segment>> values;
  };

  void append(Column column, size_t rows);
  const Column* find(std::string_view name) const;

  std::vector<Column> columns_;
  size_t rows_ = 0;
};

}  // namespace vitreo
