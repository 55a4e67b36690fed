#pragma once

#include "data/label_table.h"

// Whether a frame shows surgery, an instrument and forceps, and the predictions that depend on those.
namespace vitreo {

/// A confidence below this means absent.
constexpr double kPresenceThreshold = 0.5;

/// 1 where present, 0 where absent, and NaN where the labels do not say.
struct PresenceLabels {
  std::vector<double> instrument;
  std::vector<double> forceps;
};

/// Only a table with an `instrument` column states absence.
PresenceLabels get_presence_labels(const LabelTable& labels);

/// Each value's median with those up to half a second to either side.
std::vector<double> smooth_confidences(const std::vector<double>& confidences, double fps);

/// Empties the cells whose confidence is below the threshold. A column `raw_<name>` keeps each estimate for scoring.
LabelTable apply_abstention(const LabelTable& estimates);

/// Undoes that, so that abstaining changes no error.
LabelTable restore_raw_estimates(const LabelTable& predictions);

}  // namespace vitreo
