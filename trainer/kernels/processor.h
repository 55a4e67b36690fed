#pragma once

#include <cstdint>

namespace vitreo {

constexpr int64_t kLanes = 8;           // floats in a vector
constexpr int64_t kPanel = 2 * kLanes;  // output channels that one pass of a product makes

inline bool has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

}  // namespace vitreo
