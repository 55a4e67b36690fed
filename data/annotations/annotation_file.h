#pragma once

#include "data/annotations/annotation_table.h"

namespace vitreo {

/// A file of annotations for one video or many: a workbook, a table with or without a header, lines such as
/// "1:05 Peeling", or one phase on each line.
class AnnotationFile {
 public:
  AnnotationFile(const fs::path& path, AnnotationKind kind, const ColumnOverrides& overrides = {});

  /// The videos that its rows or worksheets name; just "" if it names none.
  std::vector<std::string> list_videos() const;

  /// An invalid row is an InputError for its own video only.
  AnnotationTrack read(const std::string& video) const;

 private:
  struct VideoRows {
    size_t table_index;
    std::string video_cell;
  };

  void load_text(const ColumnOverrides& overrides);
  void load_workbook(const ColumnOverrides& overrides);
  void load_lines(std::span<const std::string_view> lines);

  /// `default_video` applies to a table without a video column.
  void add_table(AnnotationTable table, const std::string& default_video = "");

  AnnotationTrack track_;  ///< The contents of a file that has no table.
  std::vector<AnnotationTable> tables_;
  std::map<std::string, VideoRows> videos_;
};

}  // namespace vitreo
