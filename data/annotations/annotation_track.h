#pragma once

#include "core/enum.h"
#include "data/label_table.h"

namespace vitreo {

VITREO_ENUM(AnnotationKind, phases, keysteps, narration, abstract)

/// In order of preference for a table that has several time columns.
VITREO_ENUM(TimeUnit, seconds, unstated, milliseconds, minutes, frames, timecode, drop_frame_timecode)

/// How the start times of a track were identified.
enum class StartSource : uint8_t {
  row_index,     ///< The file has no times: row i labels frame i.
  cell_values,   ///< No header names the column.
  time_header,   ///< A header such as `frame` or `time_s`.
  start_header,  ///< A header such as `start` or `In`.
};

/// One video's annotations of one kind, with times in the file's unit.
struct AnnotationTrack {
  struct Entry {
    double start = 0;
    double end = kMissing;
    std::string phase;
    std::string text;
    std::string location;  ///< "file:line"
    int start_frames = 0;  ///< The FF field of a timecode, whose HH:MM:SS are in `start`.
    int end_frames = 0;
  };

  fs::path path;
  AnnotationKind kind = AnnotationKind::phases;
  TimeUnit unit = TimeUnit::unstated;
  std::vector<Entry> entries;
  StartSource start_source = StartSource::cell_values;
  std::string columns;             ///< The columns that were read, in the syntax of --columns. Empty without a table.
  std::vector<std::string> notes;  ///< For the import summary.
};

}  // namespace vitreo
