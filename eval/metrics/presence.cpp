#include "eval/metrics/presence.h"

#include <algorithm>
#include <cmath>

namespace vitreo {
namespace {

constexpr const char* kRawPrefix = "raw_";

const std::map<std::string, std::string> kConfidenceByColumn = {{"phase", "in_domain_confidence"},
                                                                {"phase_confidence", "in_domain_confidence"},
                                                                {"jaw_closure", "forceps_confidence"},
                                                                {"distance_um", "instrument_confidence"},
                                                                {"distance_low_um", "instrument_confidence"},
                                                                {"distance_high_um", "instrument_confidence"},
                                                                {"tip_x_px", "instrument_confidence"},
                                                                {"tip_y_px", "instrument_confidence"},
                                                                {"tip_confidence", "in_domain_confidence"}};

/// Adds `source`'s column to `output` under `output_name`, with empty cells where `confidences` are too low.
void copy_column(const LabelTable& source, const std::string& name, LabelTable& output, const std::string& output_name,
                 std::span<const double> confidences = {}) {
  constexpr int kMaxDecimals = 6;
  const auto mask = [&](auto values, const auto& empty_value) {
    for (size_t row = 0; row < confidences.size(); ++row) {
      if (confidences[row] < kPresenceThreshold) values[row] = empty_value;
    }
    return values;
  };
  if (source.holds_text(name)) {
    output.add(output_name, mask(source.texts(name), ""));
  } else {
    output.add(output_name, mask(source.numbers(name), kMissing), kMaxDecimals);
  }
}

}  // namespace

PresenceLabels get_presence_labels(const LabelTable& labels) {
  const double absent = labels.has("instrument") ? 0 : kMissing;
  PresenceLabels presence;
  for (size_t row = 0; row < labels.rows(); ++row) {
    const auto has_value = [&](const char* column) { return !std::isnan(labels.number(column, row)); };
    const std::string_view instrument = labels.text("instrument", row);
    const bool has_forceps = instrument == "forceps" || has_value("jaw_closure");
    presence.forceps.push_back(has_forceps ? 1 : absent);
    presence.instrument.push_back(
        has_forceps || !instrument.empty() || has_value("distance_um") || has_value("tip_x_px") ? 1 : absent);
  }
  return presence;
}

std::vector<double> smooth_confidences(const std::vector<double>& confidences, double fps) {
  const auto radius = static_cast<ptrdiff_t>(fps / 2);
  std::vector<double> medians(confidences.size());
  std::vector<double> window(2 * radius + 1);
  for (ptrdiff_t row = 0; row < std::ssize(confidences); ++row) {
    for (ptrdiff_t i = 0; i < std::ssize(window); ++i)
      window[i] = confidences[std::clamp<ptrdiff_t>(row + i - radius, 0, std::ssize(confidences) - 1)];
    std::ranges::nth_element(window, window.begin() + radius);
    medians[row] = window[radius];
  }
  return medians;
}

LabelTable apply_abstention(const LabelTable& estimates) {
  LabelTable predictions;
  std::vector<std::string> masked_names;
  for (const std::string& name : estimates.names()) {
    const auto entry = kConfidenceByColumn.find(name);
    const bool is_masked = entry != kConfidenceByColumn.end() && estimates.has(entry->second);
    copy_column(estimates, name, predictions, name,
                is_masked ? estimates.numbers(entry->second) : std::vector<double>());
    if (is_masked && !name.ends_with("_confidence")) masked_names.push_back(name);
  }
  for (const std::string& name : masked_names) copy_column(estimates, name, predictions, kRawPrefix + name);
  return predictions;
}

LabelTable restore_raw_estimates(const LabelTable& predictions) {
  LabelTable estimates = predictions;
  for (const std::string& name : std::views::keys(kConfidenceByColumn)) {
    if (!predictions.has(kRawPrefix + name)) continue;
    estimates.remove(name);
    copy_column(predictions, kRawPrefix + name, estimates, name);
    estimates.remove(kRawPrefix + name);
  }
  return estimates;
}

}  // namespace vitreo
