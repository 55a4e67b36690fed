#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "core/random.h"

namespace vitreo {

/// The indices of a thousand resamples of some videos; none for fewer than two videos.
inline std::vector<std::vector<size_t>> resamples(size_t videos) {
  std::vector<std::vector<size_t>> all(videos < 2 ? 0 : 1000, std::vector<size_t>(videos));
  Random random(Key().child("bootstrap"));
  for (std::vector<size_t>& indices : all) std::ranges::generate(indices, [&] { return random.index(videos); });
  return all;
}

inline std::array<double, 2> middle_95(std::vector<double> values) {
  std::ranges::sort(values);
  const size_t tail = values.size() / 40;
  return {values.at(tail), values[values.size() - 1 - tail]};
}

}  // namespace vitreo
