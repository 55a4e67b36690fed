#include "data/annotations/time_cell.h"

#include "data/clock.h"

namespace vitreo {

std::optional<TimeCell> parse_time_cell(std::string_view cell) {
  if (const auto number = parse_number(cell)) return TimeCell{*number};
  std::string text(cell);
  std::ranges::replace(text, ',', '.');
  if (const auto number = parse_number(text)) return TimeCell{*number};
  if (const auto seconds = parse_clock(text)) return TimeCell{*seconds, TimeUnit::seconds};

  std::ranges::replace(text, ';', ':');
  if (std::ranges::count(text, ':') != 3) return std::nullopt;
  const size_t separator = text.rfind(':');
  const std::string frames = text.substr(separator + 1);
  const auto seconds = parse_clock(text.substr(0, separator));
  if (!seconds || !is_whole_number(frames) || frames.size() > 3) return std::nullopt;
  return TimeCell{*seconds, cell.contains(';') ? TimeUnit::drop_frame_timecode : TimeUnit::timecode, std::stoi(frames)};
}

void apply_cell_unit(AnnotationTrack& track, const TimeCell& cell) {
  if (cell.unit != TimeUnit::unstated && !is_timecode(track.unit)) track.unit = cell.unit;
}

}  // namespace vitreo
