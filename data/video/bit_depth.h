#pragma once

#include <algorithm>

namespace vitreo {

/// The value of white in samples whose maximum is `max_value`. OCT devices store 10, 12 or 14 bits in 16, without a
/// tag.
inline double infer_white_level(double max_value) {
  for (const double white_level : {255.0, 1023.0, 4095.0, 16383.0}) {
    if (max_value <= white_level) return white_level;
  }
  return std::max(max_value, 65535.0);
}

}  // namespace vitreo
