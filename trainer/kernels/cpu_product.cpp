#include "trainer/kernels/cpu_product.h"

#include <algorithm>
#include <array>
#include <vector>

#include "trainer/kernels/lanes.h"

namespace vitreo {
namespace {

constexpr int64_t kStep = 2 * kLanes;
constexpr int64_t kColumns = 3;
constexpr int64_t kMostRows = 3;
constexpr int64_t kFetchAhead = 2048;  // weights

using Pairs = uint32_t __attribute__((vector_size(kLanes * sizeof(uint32_t)), aligned(2), may_alias));

struct Product {
  const float* x;  ///< In each step, the even elements come before the odd.
  int64_t length;
  const uint16_t* weights;
  int64_t columns;
  float* out;
};

template <int64_t kCount>
VITREO_AVX2 void multiply_block(const Product& p, int64_t row, int64_t column) {
  Lanes sums[kCount][kColumns] = {};
  for (int64_t k = 0; k < p.length; k += kStep) {
#pragma GCC unroll 4
    for (int64_t c = 0; c < kColumns; ++c) {
      const uint16_t* from = p.weights + std::min(column + c, p.columns - 1) * p.length + k;
      __builtin_prefetch(from + kFetchAhead);
      const Pairs pairs = *reinterpret_cast<const Pairs*>(from);
      const auto even = reinterpret_cast<Lanes>(pairs << 16U);
      const auto odd = reinterpret_cast<Lanes>(pairs & 0xffff0000U);
#pragma GCC unroll 4
      for (int64_t r = 0; r < kCount; ++r) {
        const float* x = p.x + (row + r) * p.length + k;
        sums[r][c] =
            _mm256_fmadd_ps(odd, _mm256_loadu_ps(x + kLanes), _mm256_fmadd_ps(even, _mm256_loadu_ps(x), sums[r][c]));
      }
    }
  }
  for (int64_t r = 0; r < kCount; ++r) {
    for (int64_t c = 0; c < std::min(kColumns, p.columns - column); ++c) {
      const Lanes& s = sums[r][c];
      p.out[(row + r) * p.columns + column + c] = ((s[0] + s[4]) + (s[1] + s[5])) + ((s[2] + s[6]) + (s[3] + s[7]));
    }
  }
}

}  // namespace

bool can_multiply_by_bf16(int64_t length) { return length % kStep == 0 && has_avx2(); }

void multiply_by_bf16(const float* x, int64_t rows, int64_t length, const uint16_t* weights, int64_t columns,
                      float* out) {
  std::vector<float> dealt(rows * length);
  for (int64_t first = 0; first < rows * length; first += kStep) {
    for (int64_t i = 0; i < kStep; ++i) dealt[first + i % 2 * kLanes + i / 2] = x[first + i];
  }
  const Product product{dealt.data(), length, weights, columns, out};
  constexpr std::array kBlocks = {multiply_block<1>, multiply_block<2>, multiply_block<kMostRows>};
#pragma omp parallel for
  for (int64_t column = 0; column < columns; column += kColumns) {
    for (int64_t row = 0; row < rows; row += kMostRows)
      kBlocks[std::min(rows - row, kMostRows) - 1](product, row, column);
  }
}

}  // namespace vitreo
