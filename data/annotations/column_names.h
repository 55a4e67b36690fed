#pragma once

#include <map>

#include "data/annotations/annotation_track.h"

// The header names that annotation tools and public datasets use.
namespace vitreo {

/// Space-separated lists of normalized names, each in order of preference.
namespace column_names {
constexpr std::string_view kVideo =
    "video videoid videoname videofile caseid case casename mediafilename mediafilepath mediafile filename file "
    "filepath recording sequence clip";
constexpr std::string_view kPhase = "phase phases phasename phaselabel surgicalphase phaseid";
constexpr std::string_view kLabel =
    "label labels labelname step steps stepname surgicalstep stage behavior behaviour class classname action activity "
    "annotation markername marker chapter prediction pred";
constexpr std::string_view kText =
    "text abstract keystep narration transcript sentence caption subtitle milestone summary description";
constexpr std::string_view kFreeText = "comment comments name title event note notes remark remarks";
constexpr std::string_view kTier = "tier tiername track layer behavioralcategory category";
}  // namespace column_names

/// Case-folds `name` and removes spaces and punctuation: "Start time (s)" gives "starttimes".
std::string normalize_column_name(std::string_view name);

/// The index of `name`, once normalized, in one of the lists above.
std::optional<size_t> find_name_rank(std::string_view name, std::string_view names);

enum class TimeRole : uint8_t { start, end, duration };

struct TimeHeader {
  TimeRole role = TimeRole::start;
  TimeUnit unit = TimeUnit::unstated;
  bool states_role = true;  ///< False for `frame` or `time_s`.
};

/// Empty if `header` is not the name of a time column.
std::optional<TimeHeader> parse_time_header(std::string_view header);

/// True for `gt_phase` and "Phase (EN)", and false for `phase_confidence` and `phase_start`.
bool is_qualified_phase_name(std::string_view name);

/// Whether `name` is a time header or is in one of the lists above.
bool is_annotation_column(std::string_view name);

/// The value of --columns. A column is a header name or a number from 1; an empty one means that there is none.
struct ColumnOverrides {
  struct TimeColumn {
    std::string column;
    TimeUnit unit;
  };

  std::optional<std::string> video;
  std::optional<std::string> phase;
  std::map<TimeRole, TimeColumn> times;
  std::string tier;  ///< The value of the tier column in the rows to read.

  /// Whether `name` is one of the given columns.
  bool has_column(std::string_view name) const;
};

/// Parses "start=von,end=bis,phase=Schritt". A time key may state its unit, as in `start_ms`.
ColumnOverrides parse_column_overrides(std::string_view text);

}  // namespace vitreo
