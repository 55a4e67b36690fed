#pragma once

#include "data/annotations/annotation_track.h"

namespace vitreo {

/// A time as a table or a line of text gives it.
struct TimeCell {
  double value = 0;
  TimeUnit unit = TimeUnit::unstated;  ///< `unstated` for a plain number, and `seconds` for a clock time.
  int frames = 0;                      ///< The FF field of a timecode, whose HH:MM:SS are in `value`.
};

/// Parses "65.5", "65,5", "1:05.5", "00:01:05:12" or the drop-frame "00:01:05;12".
std::optional<TimeCell> parse_time_cell(std::string_view cell);

inline bool is_timecode(TimeUnit unit) { return unit == TimeUnit::timecode || unit == TimeUnit::drop_frame_timecode; }

/// Sets `track.unit` to the unit that the syntax of `cell` implies, if any. A timecode takes precedence.
void apply_cell_unit(AnnotationTrack& track, const TimeCell& cell);

}  // namespace vitreo
