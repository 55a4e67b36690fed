#pragma once

#include <map>

#include "core/enum.h"
#include "data/label_table.h"

namespace vitreo {

VITREO_ENUM(Method, microscope, microscope_oct, oct, online, zero_shot, time_only, constant)

inline bool uses_scans(Method method) { return method == Method::microscope_oct || method == Method::oct; }
inline bool uses_microscope(Method method) { return method != Method::oct; }
inline bool is_baseline(Method method) { return method >= Method::zero_shot; }

/// Its JSON pointer in metrics.json.
inline std::string place_of(Method method) { return (is_baseline(method) ? "/baselines/" : "/") + name_of(method); }

/// Of true distances, the share that should lie from `distance_low_um` to `distance_high_um`.
constexpr double kIntervalShare = 0.9;

/// Goes with every output on real video.
constexpr const char* kRealVideoNotice =
    "Distance and jaw closure have been validated on simulated data only. Vitreo is not a medical device.";

using Predictions = std::map<Method, LabelTable>;

}  // namespace vitreo
