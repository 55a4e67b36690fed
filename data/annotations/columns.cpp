#include "data/annotations/columns.h"

#include <cmath>
#include <ranges>
#include <set>

#include "core/error.h"
#include "data/annotations/time_cell.h"

namespace vitreo {
namespace {

using ColumnIndices = std::vector<size_t>;

struct TimeColumn : TimeHeader {
  size_t index;
};

/// Whether `values` are `reference` in the same unit, in milliseconds or in seconds.
bool is_same_time_series(const std::vector<double>& values, const std::vector<double>& reference) {
  return std::ranges::any_of(std::array{1.0, 1e3, 1e-3}, [&](double scale) {
    constexpr double kTolerance = 0.05;
    return std::ranges::equal(values, reference,
                              [&](double a, double b) { return std::abs(a - b * scale) <= kTolerance * scale; });
  });
}

class ColumnFinder {
 public:
  ColumnFinder(const CsvFile& file, AnnotationKind kind, const ColumnOverrides& overrides, bool has_header)
      : file_(file), kind_(kind), overrides_(overrides), has_header_(has_header) {
    result_.rows = std::views::iota(size_t{0}, file.rows()) | std::ranges::to<std::vector>();
  }

  Columns find() {
    find_video();
    if (kind_ == AnnotationKind::phases) {
      select_tier();
      find_phase_by_name();
    } else {
      find_text();
    }
    if (kind_ == AnnotationKind::abstract) return result_;
    find_times_by_name();
    if (!result_.end && !result_.duration) find_event_type();
    if (!result_.start) infer_times();
    if (kind_ == AnnotationKind::phases && !result_.phase) infer_phase();
    check_no_unnamed_end();
    result_.has_merged_phases = kind_ == AnnotationKind::phases && has_step_column();
    return result_;
  }

 private:
  const std::string& get_name(size_t column) const { return file_.header()[column]; }

  auto get_cells(size_t column) const {
    return result_.rows | std::views::transform([this, column](size_t row) { return file_.cell(row, column); });
  }

  std::vector<double> get_times(size_t column) const {
    std::vector<double> times;
    for (const std::string_view cell : get_cells(column)) times.push_back(parse_time_cell(cell).value_or({NAN}).value);
    return times;
  }

  size_t count_distinct_values(size_t column) const {
    auto values = get_cells(column) | std::ranges::to<std::set>();
    values.erase("");
    return values.size();
  }

  bool is_numeric(size_t column) const {
    return std::ranges::all_of(get_cells(column), [](std::string_view cell) {
      return cell.empty() || parse_time_cell(cell) || lower(cell) == "end";
    });
  }

  bool is_assigned(size_t column) const {
    const Columns& c = result_;
    return std::ranges::contains(std::array{c.video, c.start, c.end, c.duration, c.phase, c.text, c.event_type, c.tier},
                                 column);
  }

  /// The columns that have values, but neither a role nor a time header.
  ColumnIndices get_unassigned() const {
    ColumnIndices columns;
    for (size_t column = 0; column < file_.header().size(); ++column) {
      if (!is_assigned(column) && !parse_time_header(get_name(column)) &&
          !std::ranges::all_of(get_cells(column), &std::string_view::empty))
        columns.push_back(column);
    }
    return columns;
  }

  std::optional<size_t> find_by_name(std::string_view names) const {
    std::optional<size_t> best;
    size_t best_rank = SIZE_MAX;
    for (size_t column = 0; column < file_.header().size(); ++column) {
      const size_t rank = find_name_rank(get_name(column), names).value_or(SIZE_MAX);
      if (rank < best_rank && !is_assigned(column) && !overrides_.has_column(get_name(column)))
        std::tie(best, best_rank) = std::pair(column, rank);
    }
    return best;
  }

  std::optional<size_t> resolve_override(const std::string& column) const {
    if (column.empty()) return std::nullopt;
    const auto& header = file_.header();
    const auto found = std::ranges::find(header, normalize_column_name(column), normalize_column_name);
    if (found != header.end()) return found - header.begin();
    const double number = is_whole_number(column) ? parse_number(column).value_or(0) : 0;
    if (number >= 1 && number <= static_cast<double>(header.size())) return static_cast<size_t>(number) - 1;
    throw InputError("{}: --columns names {:?}, but its columns are: {}", file_.path(), column,
                     fmt::join(header, ", "));
  }

  [[noreturn]] void throw_unidentified(std::string_view key, const ColumnIndices& candidates) const {
    std::vector<std::string> names;
    for (const size_t column : candidates) {
      names.push_back(
          fmt::format("{} ({:?})", get_name(column), result_.rows.empty() ? "" : file_.text(result_.rows[0], column)));
    }
    throw InputError("{}: {}; {}", file_.path(),
                     names.empty()
                         ? fmt::format("has no column '{}' (it has: {})", key, fmt::join(file_.header(), ", "))
                         : fmt::format("the {} may be in any of the columns {}", key, fmt::join(names, ", ")),
                     kind_ == AnnotationKind::phases ? fmt::format("choose with --columns {}=COLUMN", key)
                                                     : fmt::format("name one `{}` in the header", key));
  }

  void find_video() {
    result_.video = overrides_.video ? resolve_override(*overrides_.video) : find_by_name(column_names::kVideo);
    if (result_.video || overrides_.video) return;
    // An observation's id is free text, so it identifies the video only where it must tell several apart.
    const auto observation = find_by_name("observationid");
    if (observation && count_distinct_values(*observation) > 1) result_.video = observation;
  }

  /// Keeps the rows of the requested tier, or of a tier that has the name of a phase column.
  void select_tier() {
    constexpr size_t kMinUnnamedColumns = 4;  // tier, start, end and phase
    auto column = find_by_name(column_names::kTier);
    if (!has_header_ && file_.header().size() >= kMinUnnamedColumns) column = 0;
    std::vector<std::string> tiers;
    if (column)
      tiers.append_range(get_cells(*column) | std::ranges::to<std::set>() |
                         std::views::transform([](auto tier) { return normalize_column_name(tier); }));
    const std::string preferred = overrides_.tier.empty() ? fmt::format("{} step steps", column_names::kPhase)
                                                          : normalize_column_name(overrides_.tier);
    const auto names = split(preferred, " ");
    const auto selected = std::ranges::find_first_of(names, tiers);
    if (selected == names.end()) {
      if (overrides_.tier.empty()) return;
      throw InputError("{}: has no tier {:?} (it has: {})", file_.path(), overrides_.tier, fmt::join(tiers, ", "));
    }
    result_.tier = column;
    std::erase_if(result_.rows,
                  [&](size_t row) { return normalize_column_name(file_.cell(row, *column)) != *selected; });
  }

  void find_phase_by_name() {
    result_.phase = overrides_.phase ? resolve_override(*overrides_.phase) : find_by_name(column_names::kPhase);
    if (result_.phase) return;
    ColumnIndices qualified = get_unassigned();
    std::erase_if(qualified, [&](size_t column) { return !is_qualified_phase_name(get_name(column)); });
    if (qualified.size() > 1) throw_unidentified("phase", qualified);
    result_.phase = qualified.empty() ? find_by_name(column_names::kLabel) : qualified[0];
  }

  void find_text() {
    result_.phase = find_by_name(column_names::kPhase);
    for (const std::string_view names : {column_names::kText, column_names::kLabel, column_names::kFreeText}) {
      if (!result_.text) result_.text = find_by_name(names);
    }
    if (!result_.text) throw_unidentified("text", {});
  }

  std::vector<TimeColumn> list_time_columns() const {
    std::vector<TimeColumn> times;
    for (size_t column = 0; column < file_.header().size(); ++column) {
      const auto header = parse_time_header(get_name(column));
      if (header && !is_assigned(column) && !overrides_.times.contains(header->role) &&
          !overrides_.has_column(get_name(column)))
        times.push_back({*header, column});
    }
    for (const auto& [role, requested] : overrides_.times) {
      const auto column = resolve_override(requested.column);
      if (!column) continue;
      const TimeUnit header_unit = parse_time_header(get_name(*column)).value_or(TimeHeader{}).unit;
      times.push_back({{role, requested.unit == TimeUnit::unstated ? header_unit : requested.unit}, *column});
    }
    std::ranges::stable_sort(times, {}, [](const TimeColumn& time) { return std::pair(!time.states_role, time.unit); });
    return times;
  }

  void find_times_by_name() {
    std::vector<TimeColumn> times = list_time_columns();
    if (times.empty() && kind_ == AnnotationKind::phases) return;
    const auto first = std::ranges::find(times, TimeRole::start, &TimeColumn::role);
    if (first == times.end()) throw_unidentified("start", {});
    const TimeColumn start = *first;
    result_.start = start.index;
    result_.unit = start.unit;
    result_.start_source = start.states_role ? StartSource::start_header : StartSource::time_header;

    std::erase_if(times, [](const TimeColumn& time) { return time.role == TimeRole::start; });
    if (times.empty()) return;
    const auto has_other_unit = [&](const TimeColumn& time) {
      return time.unit != start.unit && time.unit != TimeUnit::unstated;
    };
    const TimeColumn end = std::ranges::min(times, {}, [&](const TimeColumn& time) {
      return std::tuple(!overrides_.times.contains(time.role), has_other_unit(time) && start.unit != TimeUnit::unstated,
                        time.role, has_other_unit(time));
    });
    (end.role == TimeRole::end ? result_.end : result_.duration) = end.index;
    if (!has_other_unit(end)) return;
    if (start.unit != TimeUnit::unstated) {
      throw InputError("{}: the column {} is in {}, but {} is in {}; give both in one unit", file_.path(),
                       get_name(start.index), name_of(start.unit), get_name(end.index), name_of(end.unit));
    }
    result_.unit = end.unit;
  }

  void find_event_type() {
    for (const size_t column : get_unassigned()) {
      const auto values = get_cells(column) | std::ranges::to<std::set>();
      const auto is_any_of = [](std::string_view names) {
        return [names](std::string_view value) { return find_name_rank(value, names).has_value(); };
      };
      if (std::ranges::all_of(values, is_any_of("start begin stop end point")) &&
          std::ranges::any_of(values, is_any_of("stop end")))
        result_.event_type = column;
    }
  }

  bool is_mostly_increasing(size_t column) const {
    const std::vector<double> times = get_times(column);
    const auto increase_count = std::ranges::count(times | std::views::pairwise_transform(std::less{}), true);
    return 4 * increase_count >= 3 * (std::ssize(times) - 1);
  }

  /// Takes the first numeric column as the start, and the first with later times as the end. Any other must repeat the
  /// start, the end or the duration, or the roles are ambiguous.
  void infer_times() {
    const ColumnIndices unassigned = get_unassigned();
    ColumnIndices numeric = unassigned;
    std::erase_if(numeric, [&](size_t column) {
      return !is_numeric(column) || get_name(column).contains("conf") || get_name(column).contains("prob");
    });
    if (!result_.phase && numeric.size() == unassigned.size() && numeric.size() > 1) {
      result_.phase = numeric.back();
      numeric.pop_back();
      if (!std::ranges::all_of(get_times(*result_.phase), [](double id) { return !(id > std::floor(id)); }))
        throw_unidentified("phase", unassigned);
    }
    if (numeric.empty() || (has_header_ && !is_mostly_increasing(numeric[0]))) return;
    result_.start = numeric[0];
    result_.start_source = StartSource::cell_values;
    const std::vector<double> starts = get_times(numeric[0]);
    std::vector<double> ends;
    std::vector<double> durations;
    for (const size_t column : numeric | std::views::drop(1)) {
      const std::vector<double> times = get_times(column);
      if (is_same_time_series(times, starts)) continue;
      if (!result_.end && std::ranges::equal(times, starts, [](double end, double start) { return !(end < start); })) {
        result_.end = column;
        ends = times;
        durations = std::views::zip_transform(std::minus{}, ends, starts) | std::ranges::to<std::vector>();
      } else if (!is_same_time_series(times, ends) && !is_same_time_series(times, durations)) {
        throw_unidentified("start", numeric);
      }
    }
  }

  /// Takes the only remaining column. Constant columns, such as a tier's or an annotator's name, may accompany it.
  void infer_phase() {
    ColumnIndices candidates = get_unassigned();
    if (result_.start_source == StartSource::cell_values)
      std::erase_if(candidates, [&](size_t column) { return is_numeric(column); });
    if (candidates.empty()) throw_unidentified("phase", {});
    const auto described = find_by_name(fmt::format("{} {}", column_names::kFreeText, column_names::kText));
    const size_t phase = described && std::ranges::contains(candidates, *described) ? *described : candidates.back();
    for (const size_t other : candidates) {
      const bool may_accompany = has_header_ ? phase == described && result_.rows.size() > 1 : other < result_.start;
      if (other != phase && (!may_accompany || count_distinct_values(other) > 1))
        throw_unidentified("phase", candidates);
    }
    result_.phase = phase;
  }

  /// Ignoring an end column with an unknown name would label the gaps between segments.
  void check_no_unnamed_end() const {
    if (!result_.start || result_.end || result_.duration || overrides_.times.contains(TimeRole::end)) return;
    const std::vector<double> starts = get_times(*result_.start);
    for (const size_t column : get_unassigned()) {
      if (is_annotation_column(get_name(column)) || !std::ranges::equal(get_times(column), starts, std::greater{}) ||
          2 * count_distinct_values(column) <= starts.size() + 1)
        continue;
      throw InputError("{}: the column {:?} may hold the ends; {}", file_.path(), get_name(column),
                       kind_ == AnnotationKind::phases
                           ? fmt::format("give --columns end={} if it does, or --columns end= if not", get_name(column))
                           : "name it `end` if it does, or else remove it");
    }
  }

  /// Whether a column subdivides the phases. A spreadsheet then merges each phase's cells, and saves only the first.
  bool has_step_column() const {
    const bool has_segments = result_.end || result_.duration || result_.start_source == StartSource::start_header;
    return has_segments && std::ranges::any_of(get_unassigned(), [&](size_t column) {
             const bool is_step = find_name_rank(get_name(column), column_names::kLabel) ||
                                  (result_.phase < result_.start && result_.phase < column && !is_numeric(column));
             return is_step && count_distinct_values(column) > 1 && std::ranges::none_of(result_.rows, [&](size_t row) {
                      return file_.cell(row, column).empty() && file_.cell(row, *result_.phase).empty();
                    });
           });
  }

  const CsvFile& file_;
  AnnotationKind kind_;
  const ColumnOverrides& overrides_;
  bool has_header_;
  Columns result_;
};

}  // namespace

Columns find_columns(const CsvFile& file, AnnotationKind kind, const ColumnOverrides& overrides, bool has_header) {
  return ColumnFinder(file, kind, overrides, has_header).find();
}

std::string format_columns(const CsvFile& file, const Columns& columns) {
  std::vector<std::string> pairs;
  const auto add = [&](std::string_view key, std::optional<size_t> column) {
    if (!column) return;
    const std::string& name = file.header()[*column];
    pairs.push_back(fmt::format("{}={}", key, name.empty() ? std::to_string(*column + 1) : name));
  };
  add("video", columns.video);
  add("start", columns.start);
  add("end", columns.end);
  add("duration", columns.duration);
  add("phase", columns.phase);
  add("text", columns.text);
  if (columns.tier) pairs.push_back("tier=" + file.text(columns.rows.at(0), *columns.tier));
  return fmt::format("{}", fmt::join(pairs, ","));
}

}  // namespace vitreo
