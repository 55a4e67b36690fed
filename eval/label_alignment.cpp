#include "eval/label_alignment.h"

#include <numeric>

#include "core/error.h"
#include "core/log.h"
#include "data/annotations/alignment.h"
#include "data/annotations/phases.h"
#include "data/annotations/time_cell.h"

namespace vitreo {
namespace {

/// The rate at which two files of segments are sampled without --fps.
constexpr double kDefaultSegmentFps = 25;
constexpr double kMaxSampledFrames = 1e7;

[[noreturn]] void throw_needs_fps(const AnnotationTrack& track) {
  throw InputError("{}: is in {}, so comparing it with the other side needs the video's frame rate; give --fps",
                   track.path, name_of(track.unit == TimeUnit::unstated ? TimeUnit::seconds : track.unit));
}

std::vector<Keystep> convert_to_segments(const AnnotationTrack& track, double duration_s, double fps) {
  const bool needs_fps = track.unit == TimeUnit::frames || is_timecode(track.unit);
  if (needs_fps && fps == 0) throw_needs_fps(track);
  return align(track, {duration_s, fps, {}, needs_fps ? fps : 0}).spans;
}

LabelTable sample_segments(const std::vector<Keystep>& segments, std::span<const double> times_s) {
  LabelTable table;
  table.add("phase", label_times(segments, times_s).labels);
  return table;
}

LabelTable sample_at_rows(const AnnotationTrack& track, const LabelTable& other, double fps) {
  std::vector<double> times_s = other.numbers(other.has("time_s") ? "time_s" : "frame");
  if (!other.has("time_s")) {
    if (!other.has("frame")) std::ranges::iota(times_s, 0);
    if (fps == 0 && track.unit != TimeUnit::frames) throw_needs_fps(track);
    if (fps == 0) fps = 1;  // both sides count frames, so any rate serves
    for (double& time : times_s) time /= fps;
  }
  if (times_s.empty() || std::ranges::any_of(times_s, [](double time) { return std::isnan(time); }) ||
      !std::ranges::is_sorted(times_s))
    throw InputError("{}: has segments, so the other side needs increasing frames or times in every row", track.path);
  const double step_s = times_s.size() > 1 ? times_s.back() - times_s[times_s.size() - 2] : 1;
  return sample_segments(convert_to_segments(track, times_s.back() + step_s, fps), times_s);
}

/// The latest end that the segments state, or infinity if the last one has none.
double get_last_end_s(const std::vector<Keystep>& segments) {
  double end_s = 0;
  for (const Keystep& segment : segments) end_s = std::max(end_s, segment.end_s);
  return end_s;
}

std::pair<LabelTable, LabelTable> sample_both(const AnnotationTrack& truth, const AnnotationTrack& predicted,
                                              double fps) {
  constexpr double kMaxDurationRatio = 10;
  if (fps == 0 && truth.unit == TimeUnit::frames && predicted.unit == TimeUnit::frames) fps = 1;
  const std::vector<Keystep> true_segments = convert_to_segments(truth, INFINITY, fps);
  const std::vector<Keystep> predicted_segments = convert_to_segments(predicted, INFINITY, fps);
  const double true_end_s = get_last_end_s(true_segments);
  const double predicted_end_s = get_last_end_s(predicted_segments);
  const double end_s = std::isinf(true_end_s) ? predicted_end_s : true_end_s;
  if (std::isinf(end_s))
    throw InputError("{}: neither it nor {} gives the end of its last phase", truth.path, predicted.path);
  if (std::isfinite(predicted_end_s) &&
      std::max(end_s, predicted_end_s) > kMaxDurationRatio * std::min(end_s, predicted_end_s)) {
    throw InputError(
        "{} ends at {:g} s, but {} at {:g} s; name each unit in its header: start_s, start_ms or start_frame",
        truth.path, end_s, predicted.path, predicted_end_s);
  }
  if (fps == 0) fps = kDefaultSegmentFps;
  if (end_s * fps > kMaxSampledFrames)
    throw InputError("{}: spans more than the limit of {:.0f} frames", truth.path, kMaxSampledFrames);
  std::vector<double> times_s(static_cast<size_t>(std::ceil(end_s * fps)));
  for (size_t frame = 0; frame < times_s.size(); ++frame) times_s[frame] = static_cast<double>(frame) / fps;
  return {sample_segments(true_segments, times_s), sample_segments(predicted_segments, times_s)};
}

/// A model that predicts every n-th frame repeats each label n times, which gives up to n - 1 frames too many.
bool is_upsampling_excess(const LabelTable& predicted, size_t true_row_count) {
  if (!predicted.has("phase") || predicted.rows() <= true_row_count) return false;
  const size_t excess = predicted.rows() - true_row_count;
  size_t stride = 0;
  for (const Segment& segment : predicted.segments("phase")) stride = std::gcd(stride, segment.end);
  constexpr size_t kMinFramesPerExcessFrame = 20;
  return excess == 1 || (excess < stride && predicted.segments("phase").size() > 1 &&
                         kMinFramesPerExcessFrame * excess <= true_row_count);
}

LabelTable take_first_rows(const LabelTable& table, size_t row_count) {
  LabelTable result;
  for (const std::string& name : table.names()) {
    if (table.holds_text(name)) {
      std::vector<std::string> texts = table.texts(name);
      texts.resize(row_count);
      result.add(name, texts);
    } else {
      std::vector<double> numbers = table.numbers(name);
      numbers.resize(row_count);
      result.add(name, std::move(numbers), 9);
    }
  }
  return result;
}

}  // namespace

std::pair<LabelTable, LabelTable> align_labels(VideoLabels truth, VideoLabels predicted, double fps,
                                               const std::string& name) {
  auto* true_table = std::get_if<LabelTable>(&truth);
  auto* predicted_table = std::get_if<LabelTable>(&predicted);
  if (true_table == nullptr && predicted_table == nullptr)
    return sample_both(std::get<AnnotationTrack>(truth), std::get<AnnotationTrack>(predicted), fps);
  if (true_table == nullptr)
    return {sample_at_rows(std::get<AnnotationTrack>(truth), *predicted_table, fps), *predicted_table};
  if (predicted_table == nullptr)
    return {*true_table, sample_at_rows(std::get<AnnotationTrack>(predicted), *true_table, fps)};
  if (is_upsampling_excess(*predicted_table, true_table->rows())) {
    log("{}: the prediction has {} frames, of which the truth's {} are scored", name, predicted_table->rows(),
        true_table->rows());
    *predicted_table = take_first_rows(*predicted_table, true_table->rows());
  }
  return {std::move(*true_table), std::move(*predicted_table)};
}

}  // namespace vitreo
