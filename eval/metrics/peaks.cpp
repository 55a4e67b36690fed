#include "eval/metrics/peaks.h"

#include <algorithm>
#include <numeric>

namespace vitreo {

std::vector<Peak> find_peaks(const std::vector<double>& curve, size_t radius, size_t most) {
  if (curve.empty()) return {};
  std::vector<double> sums(curve.size() + 1);
  std::partial_sum(curve.begin(), curve.end(), sums.begin() + 1);
  std::vector<double> smooth(curve.size());
  for (size_t i = 0; i < curve.size(); ++i) {
    const size_t first = i - std::min(i, radius);
    const size_t end = std::min(i + radius + 1, curve.size());
    smooth[i] = (sums[end] - sums[first]) / static_cast<double>(end - first);
  }
  const double drop = (std::ranges::max(smooth) - std::ranges::min(smooth)) / 4;

  std::vector<size_t> by_height(curve.size());
  std::iota(by_height.begin(), by_height.end(), 0);
  std::ranges::stable_sort(by_height, std::greater{}, [&](size_t i) { return smooth[i]; });
  std::vector<bool> taken(curve.size());
  std::vector<Peak> peaks;
  for (const size_t top : by_height) {
    if (taken[top] || peaks.size() == most) continue;
    Peak peak{top, top + 1, smooth[top]};
    const auto belongs = [&](size_t i) { return i < curve.size() && !taken[i] && smooth[i] >= peak.height - drop; };
    while (belongs(peak.first - 1)) --peak.first;
    while (belongs(peak.end)) ++peak.end;
    const bool on_a_slope = (peak.first > 0 && taken[peak.first - 1]) || (peak.end < curve.size() && taken[peak.end]);
    for (size_t i = peak.first; i < peak.end; ++i) taken[i] = true;
    if (!on_a_slope) peaks.push_back(peak);
  }
  return peaks;
}

}  // namespace vitreo
