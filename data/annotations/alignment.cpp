#include "data/annotations/alignment.h"

#include <cmath>
#include <ranges>
#include <set>

#include "core/error.h"
#include "data/annotations/time_cell.h"

namespace vitreo {
namespace {

using Entry = AnnotationTrack::Entry;

/// People round the last time up, and labelling tools count a few frames more than players do.
constexpr double kSlackS = 2;
constexpr double kSlackSteps = 3;

/// Times that all fall in this first share of the video were more likely counted in a larger unit.
constexpr double kSuspectShare = 1.0 / 15;

/// Whisper pads the sound to a whole window of 30 s, and may transcribe a phrase or two in the padding.
constexpr double kWhisperWindowS = 30;
constexpr size_t kMaxInventedPhrases = 2;

/// The last cue of a transcript often ends long after the video, so only its start counts.
double latest_time(const Entry& entry, AnnotationKind kind) {
  return std::isfinite(entry.end) && kind != AnnotationKind::narration ? entry.end : entry.start;
}

const Entry& latest_entry(const AnnotationTrack& table) {
  return *std::ranges::max_element(table.entries, {},
                                   [&](const Entry& entry) { return latest_time(entry, table.kind); });
}

double latest_time(const AnnotationTrack& table) { return latest_time(latest_entry(table), table.kind); }

bool is_whole(const Entry& entry) {
  return entry.start == std::floor(entry.start) && !(entry.end > std::floor(entry.end));
}

struct RowSpacing {
  double median = 0;
  bool is_even = false;
  bool repeats_phases = false;  ///< At least half of the rows have the phase of the row before.
};

/// Empty unless the track has phases, at least two rows and no ends.
std::optional<RowSpacing> measure_row_spacing(const AnnotationTrack& track) {
  const std::vector<Entry>& rows = track.entries;
  if (track.kind != AnnotationKind::phases || rows.size() < 2) return std::nullopt;
  if (std::ranges::any_of(rows, [](const Entry& row) { return !std::isnan(row.end); })) return std::nullopt;
  std::vector<double> steps;
  size_t repeat_count = 0;
  for (size_t i = 1; i < rows.size(); ++i) {
    steps.push_back(rows[i].start - rows[i - 1].start);
    repeat_count += rows[i].phase == rows[i - 1].phase ? 1 : 0;
  }
  std::ranges::sort(steps);
  const double median = steps[steps.size() / 2];
  return RowSpacing{median, steps[steps.size() / 4] > 0.9 * median && steps[steps.size() * 3 / 4] < 1.1 * median,
                    rows.size() > 3 && 2 * repeat_count >= steps.size()};
}

/// The spacing of rows that label one frame each, or 0 if rows mark where something starts.
double compute_frame_step(const AnnotationTrack& track) {
  const RowSpacing spacing = measure_row_spacing(track).value_or(RowSpacing{});
  const bool is_every_frame = track.unit == TimeUnit::frames && spacing.median == 1;
  return is_every_frame || (spacing.is_even && spacing.repeats_phases) ? spacing.median : 0;
}

TimeUnit infer_unit(const AnnotationTrack& track, const VideoClock& clock) {
  if (track.unit != TimeUnit::unstated) return track.unit;
  if (!std::ranges::all_of(track.entries, is_whole)) return TimeUnit::seconds;
  if (track.kind == AnnotationKind::phases && clock.label_fps > 0) return TimeUnit::frames;
  const double excess = latest_time(track) / (clock.duration_s + kSlackS);
  // `check_fit` then requires the rows to end with the video.
  if (excess > 2 && compute_frame_step(track) > 0) return TimeUnit::frames;
  // Whisper's tables count milliseconds, and do not say so.
  return track.kind == AnnotationKind::narration && excess > 10 ? TimeUnit::milliseconds : TimeUnit::seconds;
}

/// Converts timecodes to seconds from the start of the video, and returns a description of how they were read.
std::string convert_timecodes(AnnotationTrack& track, const VideoClock& clock) {
  const double fps = clock.label_fps > 0 ? clock.label_fps : clock.fps;
  const double nominal_fps = std::max(std::round(fps), 1.0);
  // At 29.97 frames/s, a timecode's second has 30 frames. Any other fractional rate is the mean of uneven frames.
  const bool is_ntsc = std::abs(fps * 1.001 - nominal_fps) < 0.002;
  const double dropped_per_minute =
      is_ntsc && track.unit == TimeUnit::drop_frame_timecode ? 2 * std::floor(nominal_fps / 30) : 0;
  const auto to_seconds = [&](double seconds, int frames) {
    if (!std::isfinite(seconds)) return seconds;
    const double minutes = std::floor(seconds / 60);
    const double frame = seconds * nominal_fps + frames - dropped_per_minute * (minutes - std::floor(minutes / 10));
    return frame / nominal_fps * (is_ntsc ? 1.001 : 1);
  };
  for (Entry& entry : track.entries) {
    if (entry.start_frames >= nominal_fps || entry.end_frames >= 2 * nominal_fps) {
      throw InputError(
          "{}: has a timecode with frame {}, but the video has {:.5g} frames/s; state the timecodes' rate "
          "with --label-fps",
          entry.location, std::max(entry.start_frames, entry.end_frames), fps);
    }
    entry.start = to_seconds(entry.start, entry.start_frames);
    entry.end = to_seconds(entry.end, entry.end_frames);
  }

  const double first_s = std::ranges::min(track.entries | std::views::transform(&Entry::start));
  std::string origin = clock.get_start_timecode ? clock.get_start_timecode() : "";
  const TimeCell tag = parse_time_cell(origin).value_or(TimeCell{});
  double origin_s = to_seconds(tag.value, tag.frames);
  if (origin_s == 0 || origin_s > first_s + 1e-6) {
    // An editor's timeline often starts at 01:00:00:00.
    const double hours =
        latest_time(track) > clock.duration_s + kSlackS ? std::floor(first_s / to_seconds(3600, 0) + 1e-9) : 0;
    origin = fmt::format("{:02}:00:00:00", hours);
    origin_s = hours * to_seconds(3600, 0);
  }
  for (Entry& entry : track.entries) {
    entry.start = std::max(entry.start - origin_s, 0.0);
    entry.end -= origin_s;
  }
  track.unit = TimeUnit::seconds;
  return fmt::format("timecodes at {:.5g}/s from {}", fps, origin);
}

/// Removes the cues that Whisper invents after the end of the sound, and returns their number. Any other cue past the
/// end is left for `check_fit` to refuse.
size_t drop_invented_cues(AnnotationTrack& track, const VideoClock& clock) {
  const auto is_late = [&](const Entry& entry) { return entry.start >= clock.duration_s; };
  const auto late_texts =
      track.entries | std::views::filter(is_late) | std::views::transform(&Entry::text) | std::ranges::to<std::set>();
  if (track.kind != AnnotationKind::narration || late_texts.size() > kMaxInventedPhrases ||
      latest_time(track) > clock.duration_s + kWhisperWindowS || std::ranges::all_of(track.entries, is_late))
    return 0;
  return std::erase_if(track.entries, is_late);
}

void join_frames(std::vector<Entry>& rows, double step) {
  std::vector<Entry> runs;
  for (Entry& row : rows) {
    row.end = row.start + step;
    const bool follows = !runs.empty() && row.start < runs.back().end + step / 2;
    if (follows && runs.back().phase == row.phase) {
      runs.back().end = row.end;
      runs.back().location = row.location;
      continue;
    }
    if (follows) runs.back().end = row.start;
    runs.push_back(std::move(row));
  }
  rows = std::move(runs);
}

void convert_to_seconds(AnnotationTrack& table, const VideoClock& clock) {
  const bool in_frames = table.unit == TimeUnit::frames;
  const bool own_frames = in_frames && clock.label_fps == 0;
  const std::vector<double> times_s = own_frames && clock.frame_times_s ? clock.frame_times_s() : std::vector<double>{};
  const double per_second = own_frames                             ? clock.fps
                            : in_frames                            ? clock.label_fps
                            : table.unit == TimeUnit::milliseconds ? 1000
                                                                   : 1;
  const auto seconds = [&](double time) {
    if (times_s.empty() || !std::isfinite(time)) return time / per_second;
    const auto count = static_cast<double>(times_s.size());
    if (time >= count) return clock.duration_s + (time - count) / per_second;
    return time == 0 ? 0 : times_s[static_cast<size_t>(time)];
  };
  for (Entry& entry : table.entries) {
    entry.start = seconds(entry.start);
    entry.end = seconds(entry.end);
  }
}

std::string reading_of(TimeUnit unit, const VideoClock& clock) {
  if (unit != TimeUnit::frames) return name_of(unit);
  return clock.label_fps > 0 ? fmt::format("frames at {:.5g}/s", clock.label_fps)
                             : fmt::format("the video's own frames at {:.5g}/s", clock.fps);
}

/// What the user should know of the times as they were written.
struct AsWritten {
  TimeUnit unit;
  double latest;
  double step;
  std::string reading;
};

void check_fit(const AnnotationTrack& table, const AsWritten& written, const VideoClock& clock) {
  if (std::isinf(clock.duration_s)) return;
  const double latest_s = latest_time(table);
  const bool in_frames = table.unit == TimeUnit::frames;
  const double steps_s = written.step > 0 ? kSlackSteps * written.step * latest_s / written.latest : 0;
  const bool too_long = latest_s > clock.duration_s + std::max(kSlackS, steps_s);
  const bool too_short = in_frames && written.step > 0 && latest_s < clock.duration_s - std::max(1.0, steps_s);
  const bool unit_assumed = written.unit == TimeUnit::unstated ? !in_frames : in_frames && clock.label_fps == 0;
  const bool suspect = unit_assumed && table.kind != AnnotationKind::narration && table.entries.size() > 1 &&
                       latest_s < kSuspectShare * clock.duration_s;
  if (!too_long && !too_short && !suspect) return;

  std::string advice = "is this the right video?";
  if (in_frames) {
    advice = "state the rate of its frame numbers with --label-fps";
    if (written.step > 0) advice += fmt::format(" ({:.4g} would fit)", written.latest / clock.duration_s);
  } else if (written.unit == TimeUnit::unstated) {
    advice = fmt::format("name the unit in the header{}: start_s, start_min, start_ms or start_frame",
                         table.kind == AnnotationKind::phases ? " or in --columns" : "");
  } else if (latest_s > 20 * clock.duration_s && latest_s <= 60 * (clock.duration_s + kSlackS)) {
    advice = "a spreadsheet may have turned minutes and seconds such as 1:05 into 01:05:00";
  }
  throw InputError("{}: read as {}, the times run to {:.1f} s, but the video lasts {:.1f} s; {}",
                   latest_entry(table).location, written.reading, latest_s, clock.duration_s, advice);
}

}  // namespace

bool is_per_frame(const AnnotationTrack& track) {
  if (track.start_source == StartSource::row_index) return true;
  const auto spacing = measure_row_spacing(track);
  const bool marks_starts = track.start_source == StartSource::start_header;
  if (!spacing) return !marks_starts && track.entries.size() == 1 && std::isnan(track.entries[0].end);
  return spacing->repeats_phases || (spacing->is_even && !marks_starts);
}

Aligned align(AnnotationTrack table, const VideoClock& clock) {
  std::vector<Entry>& entries = table.entries;
  if (entries.empty()) return {{}, "no rows"};
  std::string reading = is_timecode(table.unit) ? convert_timecodes(table, clock) : "";
  std::ranges::stable_sort(entries, {}, &Entry::start);
  const TimeUnit unit_written = std::exchange(table.unit, infer_unit(table, clock));
  if (reading.empty()) reading = reading_of(table.unit, clock);
  for (Entry& entry : entries) {
    if (entry.end < entry.start)
      throw InputError("{}: ends ({}) before it starts ({})", entry.location, entry.end, entry.start);
    if (table.unit != TimeUnit::frames) continue;
    if (!is_whole(entry)) throw InputError("{}: a frame number must be whole", entry.location);
    entry.end += 1;  // the last frame belongs to the segment
  }
  const double step = compute_frame_step(table);
  if (step == 1 && table.unit == TimeUnit::frames && entries[0].start == 1) {
    for (Entry& entry : entries) entry.start -= 1;  // numbered from 1, as FFmpeg numbers the pictures it extracts
  }
  if (step > 0) join_frames(entries, step);
  const AsWritten written{unit_written, latest_time(table), step, reading};
  convert_to_seconds(table, clock);
  Aligned aligned{{}, reading, drop_invented_cues(table, clock)};
  check_fit(table, written, clock);

  for (const Entry& entry : entries) {
    double end_s = entry.end;
    if (std::isnan(end_s)) {
      const auto next = std::ranges::upper_bound(entries, entry.start, {}, &Entry::start);
      end_s = next == entries.end() ? clock.duration_s : next->start;
    }
    if (entry.start < clock.duration_s) {
      aligned.spans.push_back({entry.start, std::min(end_s, clock.duration_s), entry.phase, entry.text});
    }
  }
  return aligned;
}

}  // namespace vitreo
