#pragma once

#include "data/annotations/columns.h"

namespace vitreo {

/// A table of annotations for one video or many.
class AnnotationTable {
 public:
  AnnotationTable(CsvFile file, AnnotationKind kind, const ColumnOverrides& overrides, bool has_header);

  /// The values of its video column; just "" if it has none.
  std::vector<std::string> list_videos() const;

  /// An invalid row is an InputError for its own video only.
  AnnotationTrack read(const std::string& video) const;

 private:
  /// Returns the time in `track.unit`, which it updates, and the FF field of a timecode.
  std::pair<double, int> read_time(size_t row, size_t column, AnnotationTrack& track) const;
  void read_times(size_t row, AnnotationTrack::Entry& entry, AnnotationTrack& track) const;

  CsvFile file_;
  AnnotationKind kind_;
  Columns columns_;
  std::map<std::string, std::vector<size_t>> rows_by_video_;
};

}  // namespace vitreo
