#pragma once

#include <cstddef>
#include <vector>

namespace vitreo {

/// Frames `first` to below `end`.
struct Peak {
  size_t first;
  size_t end;
  double height;
};

/// The highest peaks of a curve, once it is averaged over `radius` frames to either side. Each reaches as far as the
/// curve stays within a quarter of its whole range from the top, and the slopes of one peak are never another.
std::vector<Peak> find_peaks(const std::vector<double>& curve, size_t radius, size_t most);

}  // namespace vitreo
