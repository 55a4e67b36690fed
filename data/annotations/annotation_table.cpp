#include "data/annotations/annotation_table.h"

#include <cmath>
#include <ranges>

#include "core/error.h"
#include "data/annotations/time_cell.h"

namespace vitreo {
namespace {

/// Ends the latest open entry that has the phase and text of `stop`.
void close_entry(AnnotationTrack& track, const AnnotationTrack::Entry& stop) {
  for (AnnotationTrack::Entry& entry : track.entries | std::views::reverse) {
    if (!std::isnan(entry.end) || entry.phase != stop.phase || entry.text != stop.text) continue;
    entry.end = stop.start;
    entry.end_frames = stop.start_frames;
    return;
  }
  throw InputError("{}: stops {:?}, which no earlier row starts", stop.location, stop.phase + stop.text);
}

/// Markers and point events are exported with their start as their end; each lasts until the next.
void remove_ends_of_markers(AnnotationTrack& track) {
  const auto is_marker = [](const AnnotationTrack::Entry& entry) {
    return entry.end == entry.start && entry.end_frames - entry.start_frames <= 1;
  };
  if (track.unit == TimeUnit::frames || !std::ranges::all_of(track.entries, is_marker)) return;
  for (AnnotationTrack::Entry& entry : track.entries) entry.end = kMissing;
}

}  // namespace

AnnotationTable::AnnotationTable(CsvFile file, AnnotationKind kind, const ColumnOverrides& overrides, bool has_header)
    : file_(std::move(file)), kind_(kind), columns_(find_columns(file_, kind, overrides, has_header)) {
  std::string video;
  for (const size_t row : columns_.rows) {
    // Merged cells are saved as one value with empty cells below it.
    if (columns_.video && !file_.cell(row, *columns_.video).empty()) video = file_.cell(row, *columns_.video);
    if (columns_.video && video.empty()) throw InputError("{}: names no video", file_.place(row));
    rows_by_video_[video].push_back(row);
  }
  if (!columns_.video) rows_by_video_.try_emplace("");
}

std::vector<std::string> AnnotationTable::list_videos() const {
  return rows_by_video_ | std::views::keys | std::ranges::to<std::vector>();
}

std::pair<double, int> AnnotationTable::read_time(size_t row, size_t column, AnnotationTrack& track) const {
  const std::string_view cell = file_.cell(row, column);
  if (column == columns_.end && lower(cell) == "end") return {INFINITY, 0};
  if (cell.find_first_of(":;") == std::string_view::npos) {
    const double value = file_.number(row, column);
    if (value < 0) throw InputError("{}: the time {} is negative", file_.place(row), cell);
    return {columns_.unit == TimeUnit::minutes ? 60 * value : value, 0};
  }
  if (columns_.unit == TimeUnit::frames || columns_.unit == TimeUnit::milliseconds) {
    throw InputError("{}: {} counts {}, but holds {:?}", file_.place(row), file_.header()[column],
                     name_of(columns_.unit), cell);
  }
  const auto time = parse_time_cell(cell);
  if (!time) {
    throw InputError("{}: {:?} is not a time; write 65.5, 1:05.5, 0:01:05.5 or 00:01:05:12", file_.place(row), cell);
  }
  apply_cell_unit(track, *time);
  return {time->value, time->frames};
}

void AnnotationTable::read_times(size_t row, AnnotationTrack::Entry& entry, AnnotationTrack& track) const {
  if (!columns_.start) {
    entry.start = static_cast<double>(track.entries.size());
    return;
  }
  std::tie(entry.start, entry.start_frames) = read_time(row, *columns_.start, track);
  if (columns_.end) std::tie(entry.end, entry.end_frames) = read_time(row, *columns_.end, track);
  if (!columns_.duration) return;
  const auto [duration, frames] = read_time(row, *columns_.duration, track);
  entry.end = entry.start + duration - (columns_.unit == TimeUnit::frames ? 1 : 0);
  entry.end_frames = entry.start_frames + frames;
}

AnnotationTrack AnnotationTable::read(const std::string& video) const {
  const TimeUnit unit = !columns_.start                      ? TimeUnit::frames
                        : columns_.unit == TimeUnit::minutes ? TimeUnit::seconds
                                                             : columns_.unit;
  AnnotationTrack track{file_.path(), kind_, unit, {}, columns_.start_source, format_columns(file_, columns_)};
  size_t empty_phase_count = 0;
  for (const size_t row : rows_by_video_.at(video)) {
    AnnotationTrack::Entry entry{.location = file_.place(row)};
    if (columns_.phase) entry.phase = single_spaced(file_.cell(row, *columns_.phase));
    if (columns_.text) entry.text = single_spaced(file_.cell(row, *columns_.text));
    read_times(row, entry, track);
    if (std::isnan(entry.start)) {
      // The row continues merged cells in every column that is read.
      if (std::isnan(entry.end) && entry.phase.empty() && entry.text.empty()) continue;
      throw InputError("{}: has no {}", entry.location, file_.header()[*columns_.start]);
    }
    if (entry.phase.empty() && !track.entries.empty()) {
      ++empty_phase_count;
      if (columns_.has_merged_phases) entry.phase = track.entries.back().phase;
    }
    const std::string event_type = columns_.event_type ? lower(file_.cell(row, *columns_.event_type)) : "";
    if (event_type == "stop" || event_type == "end") {
      close_entry(track, entry);
    } else if (event_type != "point") {
      track.entries.push_back(std::move(entry));
    }
  }
  remove_ends_of_markers(track);
  if (kind_ == AnnotationKind::phases && empty_phase_count > 0 && (columns_.has_merged_phases || columns_.end)) {
    track.notes.push_back(fmt::format("rows with an empty phase, read as {}: {}",
                                      columns_.has_merged_phases ? "merged cells" : "unlabelled", empty_phase_count));
  }
  return track;
}

}  // namespace vitreo
