#pragma once

#include <immintrin.h>

#include <cstdint>

#include "trainer/kernels/processor.h"

// What the kernels in this folder share. They include nothing of LibTorch, and run where `has_avx2()`.
#define VITREO_AVX2 __attribute__((target("avx2,fma")))

namespace vitreo {

constexpr int64_t kRows = 6;  // of one pass of a product: with two vectors each, twelve sums fill the registers

using Lanes = float __attribute__((vector_size(32), aligned(4)));
using LaneBits = uint32_t __attribute__((vector_size(32), aligned(4)));

inline Lanes& lanes_at(float* values) { return *reinterpret_cast<Lanes*>(values); }
inline const Lanes& lanes_at(const float* values) { return *reinterpret_cast<const Lanes*>(values); }

inline int64_t parts(int64_t whole, int64_t part) { return (whole + part - 1) / part; }

/// Adds the outer product of `factor(row)` and a panel's row to the sums.
template <int64_t kCount, class Factor>
VITREO_AVX2 inline void accumulate(__m256 (&sums)[kCount][2], const float* panel_row, const Factor& factor) {
  const __m256 low = _mm256_loadu_ps(panel_row);
  const __m256 high = _mm256_loadu_ps(panel_row + kLanes);
#pragma GCC unroll 6
  for (int64_t row = 0; row < kCount; ++row) {
    const __m256 value = _mm256_set1_ps(factor(row));
    sums[row][0] = _mm256_fmadd_ps(value, low, sums[row][0]);
    sums[row][1] = _mm256_fmadd_ps(value, high, sums[row][1]);
  }
}

}  // namespace vitreo
