#include "eval/metrics/baselines.h"

#include <algorithm>
#include <cmath>

#include "data/sequence.h"

namespace vitreo {

void Baselines::learn(const LabelTable& labels) {
  const std::vector<std::string> phases = labels.texts("phase");
  // Each video votes once at each percentile, whatever its length.
  for (size_t percentile = 0; percentile < kPercentiles && !phases.empty(); ++percentile) {
    const std::string& phase = phases[middle_of_part(percentile, kPercentiles, phases.size())];
    if (!phase.empty()) ++phase_counts_.at(percentile)[phase];
  }
  for (const char* column : {"jaw_closure", "distance_um"}) {
    for (const double value : labels.numbers(column)) {
      if (!std::isnan(value)) values_[column].push_back(static_cast<float>(value));
    }
  }
}

Json Baselines::fitted() {
  Json fitted = {{"phase_by_percentile", Json::array()}, {"medians", Json::object()}};
  for (const auto& counts : phase_counts_) {
    const auto commonest = std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; });
    fitted["phase_by_percentile"].push_back(commonest == counts.end() ? "" : commonest->first);
  }
  for (auto& [column, values] : values_) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    fitted["medians"][column] = *middle;
  }
  return fitted;
}

LabelTable Baselines::time_only(const Json& fitted, size_t frames) {
  std::vector<std::string> phases(frames);
  for (size_t frame = 0; frame < frames; ++frame) {
    phases[frame] = fitted.at("phase_by_percentile").at(middle_of_part(frame, frames, kPercentiles));
  }
  LabelTable table;
  table.add("phase", phases);
  return table;
}

LabelTable Baselines::constant(const Json& fitted, size_t frames) {
  LabelTable table;
  for (const char* column : {"jaw_closure", "distance_um"}) {
    table.add(column, std::vector<double>(frames, fitted.at("medians").value(column, kMissing)), 4);
  }
  return table;
}

}  // namespace vitreo
