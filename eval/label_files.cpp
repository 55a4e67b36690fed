#include "eval/label_files.h"

#include <fstream>
#include <ranges>

#include "core/error.h"
#include "data/annotations/alignment.h"
#include "data/annotations/annotation_file.h"
#include "data/annotations/annotation_lines.h"
#include "data/annotations/workbook.h"
#include "data/dataset/dataset.h"
#include "eval/metrics/presence.h"

namespace vitreo {
namespace {

bool is_measurement_column(std::string_view name) {
  return find_name_rank(name, "distanceum distance jawclosure tipxpx").has_value();
}

/// Whether a header near the start of `file` names one of Vitreo's numeric columns.
bool has_measurements(const fs::path& file) {
  constexpr size_t kHeadBytes = 4096;
  std::string head(kHeadBytes, '\0');
  head.resize(std::ifstream(file, std::ios::binary).read(head.data(), kHeadBytes).gcount());
  return std::ranges::any_of(split(head, ",;\t\r\n"), [](std::string_view cell) {
    return cell.size() >= std::string_view("distance").size() && !parse_number(cell) && is_measurement_column(cell);
  });
}

LabelTable convert_to_table(const AnnotationTrack& track) {
  std::vector<std::string> phases;
  std::vector<double> times;
  for (const AnnotationTrack::Entry& entry : track.entries) {
    // A blank line in a list of labels is not a frame.
    if (track.start_source == StartSource::row_index && track.columns.empty() && entry.phase.empty()) continue;
    if (!times.empty() && entry.start == times.back())
      throw InputError("{}: repeats the frame or time {} of another row", entry.location, entry.start);
    phases.push_back(entry.phase);
    times.push_back(entry.start);
  }
  LabelTable table;
  table.add("phase", phases);
  if (track.start_source == StartSource::row_index) return table;
  const bool are_frames = track.unit == TimeUnit::frames ||
                          (track.unit == TimeUnit::unstated && track.start_source == StartSource::cell_values &&
                           std::ranges::all_of(times, [](double time) { return time == std::floor(time); }));
  const bool counts_from_one = are_frames && times.size() > 1 && times[0] == 1 && times[1] == 2;
  for (double& time : times)
    time = track.unit == TimeUnit::milliseconds ? time / 1000 : time - (counts_from_one ? 1 : 0);
  table.add(are_frames ? "frame" : "time_s", std::move(times), 6);
  return table;
}

VideoLabels read_phases(const AnnotationFile& file, const std::string& video) {
  AnnotationTrack track = file.read(video);
  std::ranges::stable_sort(track.entries, {}, &AnnotationTrack::Entry::start);
  const bool has_timecodes = track.unit == TimeUnit::timecode || track.unit == TimeUnit::drop_frame_timecode;
  if (!has_timecodes && is_per_frame(track)) return convert_to_table(track);
  return track;
}

LabelTable read_measurements(const fs::path& file, const ColumnOverrides& columns) {
  LabelTable table = restore_raw_estimates(LabelTable::read_csv(file));
  for (const std::string& name : table.names()) {
    if (!find_name_rank(name, column_names::kVideo)) continue;
    if (table.holds_text(name) ? table.segments(name).size() > 1
                               : table.rows() > 0 && table.number(name, 0) != table.number(name, table.rows() - 1))
      throw InputError("{}: has measurements of several videos in its column {:?}; give each its own file", file, name);
  }
  if (table.has("phase") && !columns.phase) return table;
  const auto is_phase = [](const std::string& name) {
    return find_name_rank(name, column_names::kPhase) || find_name_rank(name, "label labels step steps");
  };
  if (columns.phase || std::ranges::any_of(table.names(), is_phase)) {
    const AnnotationFile annotations(file, AnnotationKind::phases, columns);
    std::vector<std::string> phases;
    for (const std::string& video : annotations.list_videos()) {
      for (const auto& entry : annotations.read(video).entries) phases.push_back(entry.phase);
    }
    if (phases.size() != table.rows())
      throw InputError("{}: must have a phase for each of its {} rows", file, table.rows());
    table.remove("phase");
    table.add("phase", phases);
  }
  return table;
}

void check_workbook_has_no_measurements(const fs::path& file) {
  for (const Worksheet& sheet : read_workbook(file)) {
    for (const CsvRecord& row : sheet.rows | std::views::take(kMaxTitleLines)) {
      if (std::ranges::any_of(row.cells, is_measurement_column))
        throw InputError("{}: has distance, jaw or tip columns, which are read only from CSV; save it as CSV", file);
    }
  }
}

/// Only a known extension is removed, since a video's name may have dots of its own.
std::string get_video_name(const fs::path& file) {
  const bool has_extension =
      is_workbook(file) || std::ranges::contains(split(".csv .tsv .txt", " "), lower(file.extension().string()));
  return (has_extension ? file.stem() : file.filename()).string();
}

LabelReaders list_videos_in_file(const fs::path& file, const ColumnOverrides& columns) {
  if (!is_workbook(file) && has_measurements(file))
    return {{get_video_name(file), [=] { return read_measurements(file, columns); }}};
  if (is_workbook(file)) check_workbook_has_no_measurements(file);
  const auto annotations = std::make_shared<const AnnotationFile>(file, AnnotationKind::phases, columns);
  LabelReaders readers;
  for (const std::string& video : annotations->list_videos())
    readers[video.empty() ? get_video_name(file) : video] = [=] { return read_phases(*annotations, video); };
  return readers;
}

VideoLabels read_one_video(const fs::path& file, const ColumnOverrides& columns) {
  const LabelReaders readers = list_videos_in_file(file, columns);
  if (readers.size() != 1)
    throw InputError("{}: has {} videos; give the file itself, not its directory", file, readers.size());
  return readers.begin()->second();
}

}  // namespace

LabelReaders find_label_files(const fs::path& path, const ColumnOverrides& columns) {
  if (!fs::exists(path)) throw InputError("{}: no such file or folder", path);
  LabelReaders readers;
  if (Dataset::is_at(path)) {
    const auto dataset = std::make_shared<Dataset>(path);
    for (size_t i = 0; i < dataset->size(); ++i)
      readers[dataset->id(i)] = [dataset, i] { return dataset->get_sequence_info(i)->labels; };
  } else if (fs::is_directory(path)) {
    for (const auto& entry : fs::directory_iterator(path)) {
      const fs::path& file = entry.path();
      const bool is_for_viewing = file.extension() == ".html" || file.extension() == ".mp4";
      if (!entry.is_regular_file() || is_for_viewing || file.filename().string().find_first_of(".~") == 0) continue;
      if (!readers.emplace(get_video_name(file), [=] { return read_one_video(file, columns); }).second)
        throw InputError("{}: has two files for the video {:?}", path, get_video_name(file));
    }
  } else {
    readers = list_videos_in_file(path, columns);
  }
  if (readers.empty()) throw InputError("{}: holds no labels", path);
  return readers;
}

}  // namespace vitreo
