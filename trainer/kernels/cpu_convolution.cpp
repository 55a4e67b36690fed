#include "trainer/kernels/cpu_convolution.h"

#include <omp.h>

#include <algorithm>
#include <array>
#include <utility>

#include "trainer/kernels/lanes.h"

namespace vitreo {
namespace {

constexpr int64_t kRowsPerTask = 16 * kRows;
constexpr int64_t kTilesPerTask = 5 * kRows;

template <size_t kHigh, size_t kWide>
using Matrix = std::array<std::array<float, kWide>, kHigh>;

/// F(kOut, 3): the transforms of the input, the kernel and the products.
template <int kOut>
struct Winograd;

template <>
struct Winograd<2> {
  static constexpr Matrix<4, 4> kInput = {{{1, 0, -1, 0}, {0, 1, 1, 0}, {0, -1, 1, 0}, {0, 1, 0, -1}}};
  static constexpr Matrix<4, 3> kKernel = {{{1, 0, 0}, {0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}, {0, 0, 1}}};
  static constexpr Matrix<2, 4> kOutput = {{{1, 1, 1, 0}, {0, 1, -1, -1}}};
};

template <>
struct Winograd<4> {
  static constexpr Matrix<6, 6> kInput = {{{4, 0, -5, 0, 1, 0},
                                           {0, -4, -4, 1, 1, 0},
                                           {0, 4, -4, -1, 1, 0},
                                           {0, -2, -1, 2, 1, 0},
                                           {0, 2, -1, -2, 1, 0},
                                           {0, 4, 0, -5, 0, 1}}};
  static constexpr Matrix<6, 3> kKernel = {{{1.0 / 4, 0, 0},
                                            {-1.0 / 6, -1.0 / 6, -1.0 / 6},
                                            {-1.0 / 6, 1.0 / 6, -1.0 / 6},
                                            {1.0 / 24, 1.0 / 12, 1.0 / 6},
                                            {1.0 / 24, -1.0 / 12, 1.0 / 6},
                                            {0, 0, 1}}};
  static constexpr Matrix<4, 6> kOutput = {
      {{1, 1, 1, 1, 1, 0}, {0, 1, -1, 2, -2, 0}, {0, 1, 1, 4, 4, 0}, {0, 1, -1, 8, -8, 1}}};
};

/// store(i, j, (M X M^T)[i][j]), where X[i][j] is load(i, j).
template <const auto& kMatrix, class Load, class Store>
VITREO_AVX2 inline void transform(const Load& load, const Store& store) {
  constexpr int kHigh = kMatrix.size();
  constexpr int kWide = kMatrix[0].size();
  const auto combine = [](int row, const auto& term) VITREO_AVX2 {
    Lanes sum = -Lanes{};  // adding to -0, unlike 0, costs nothing
#pragma GCC unroll 6
    for (int k = 0; k < kWide; ++k) {
      const float factor = kMatrix[row][k];
      if (factor == 0) continue;
      sum =
          factor * factor == 1 ? sum + factor * term(k) : Lanes(_mm256_fmadd_ps(_mm256_set1_ps(factor), term(k), sum));
    }
    return sum;
  };
  Lanes half[kHigh][kWide];
  for (int j = 0; j < kWide; ++j) {
#pragma GCC unroll 6
    for (int i = 0; i < kHigh; ++i) half[i][j] = combine(i, [&](int k) VITREO_AVX2 { return load(k, j); });
  }
  for (int i = 0; i < kHigh; ++i) {
#pragma GCC unroll 6
    for (int j = 0; j < kHigh; ++j) store(i, j, combine(j, [&](int k) VITREO_AVX2 { return half[i][k]; }));
  }
}

/// The inputs of one output pixel are `count` runs of `length` values, `spacing` apart.
struct Runs {
  int64_t count, length, spacing;
};

/// The weights of a deep layer come from main memory, so the next panel is fetched bit by bit during this one.
struct Lookahead {
  const float* at;
  int64_t step;
};

template <int64_t kCount, class Start, class Store>
VITREO_AVX2 inline void multiply_rows(int64_t first, Runs runs, const float* weights, Lookahead ahead,
                                      const Start& start_of, const Store& store) {
  const float* inputs[kCount];
  for (int64_t i = 0; i < kCount; ++i) inputs[i] = start_of(first + i);
  __m256 sums[kCount][2] = {};
  for (int64_t run = 0; run < runs.count; ++run) {
#pragma GCC unroll 2
    for (int64_t k = run * runs.spacing; k < run * runs.spacing + runs.length;
         ++k, weights += kPanel, ahead.at += ahead.step) {
      __builtin_prefetch(ahead.at, 0, 2);
      accumulate(sums, weights, [&](int64_t i) { return inputs[i][k]; });
    }
  }
#pragma GCC unroll 12
  for (int64_t i = 0; i < 2 * kCount; ++i) store(first + i / 2, i % 2 * kLanes, sums[i / 2][i % 2]);
}

/// Multiplies some pixels' inputs with a panel of weights, [input, kPanel], and calls store(pixel, lane, sums).
template <class Start, class Store>
VITREO_AVX2 inline void multiply(int64_t first, int64_t end, Runs runs, const float* panel, const Start& start_of,
                                 const Store& store) {
  const int64_t inputs = runs.count * runs.length;
  Lookahead ahead{panel + inputs * kPanel, kPanel / ((end - first + kRows - 1) / kRows) + 1};
  for (int64_t row = first; row < end; ahead.at += inputs * ahead.step) {
    const int64_t left = end - row;
    // Five rows at a time are as fast as six, and leave no slow remainder.
    const int64_t count = left < kRows - 1                                                    ? 1
                          : left % kRows != 0 && left >= (kRows - 1) * (kRows - left % kRows) ? kRows - 1
                                                                                              : kRows;
    if (count == kRows) multiply_rows<kRows>(row, runs, panel, ahead, start_of, store);
    if (count == kRows - 1) multiply_rows<kRows - 1>(row, runs, panel, ahead, start_of, store);
    if (count == 1) multiply_rows<1>(row, runs, panel, ahead, start_of, store);
    row += count;
  }
}

/// Where sums become outputs.
struct Finish {
  VITREO_AVX2 void operator()(int64_t pixel, int64_t channel, Lanes sums) const {
    const int64_t at = pixel * output->channels + channel;
    sums += lanes_at(bias + channel);
    if (shortcut != nullptr) sums += lanes_at(shortcut->values.get() + at);
    lanes_at(output->values.get() + at) = relu ? Lanes(_mm256_max_ps(_mm256_setzero_ps(), sums)) : sums;
  }

  const FeatureMap* output;
  const FeatureMap* shortcut;
  float* bias;
  bool relu;
};

FeatureMap padded(const FeatureMap& input, int64_t margin) {
  if (margin == 0) return input;
  FeatureMap larger(input.rows + 2 * margin, input.columns + 2 * margin, input.channels);
#pragma omp parallel for
  for (int64_t row = 0; row < larger.rows; ++row) {
    std::fill(larger.at(row, 0), larger.at(row + 1, 0), 0.0F);
    if (row >= margin && row - margin < input.rows)
      std::copy(input.at(row - margin, 0), input.at(row - margin + 1, 0), larger.at(row, margin));
  }
  return larger;
}

/// From weight(out, input) to panels, [out / kPanel, input, kPanel].
template <class Weight>
void add_panels(std::vector<float>& packed, int64_t outs, int64_t inputs, const Weight& weight) {
  for (int64_t first = 0; first < outs; first += kPanel) {
    for (int64_t i = 0; i < inputs * kPanel; ++i) packed.push_back(weight(first + i % kPanel, i / kPanel));
  }
}

struct Span {
  int64_t first, end;
};

/// `weights` is [cell, panel, input, kPanel].
template <int kOut>
VITREO_AVX2 void convolve_tiles(const FeatureMap& input, const float* weights, Span tiles, Span panels,
                                const Finish& finish) {
  constexpr int kIn = kOut + 2;
  const FeatureMap& output = *finish.output;
  const int64_t ins = input.channels;
  const int64_t outs = (panels.end - panels.first) * kPanel;
  const int64_t count = tiles.end - tiles.first;
  const int64_t across = parts(output.columns, kOut);
  const auto corner_of = [&](int64_t tile) {
    return std::pair((tiles.first + tile) / across * kOut, (tiles.first + tile) % across * kOut);
  };
  // [cell, tile, channel]; the spare tile keeps the cells out of one another's cache sets.
  const FeatureMap before(kIn * kIn, count + 1, ins);
  const FeatureMap after(kIn * kIn, count + 1, outs);
  std::vector<float> zeros(ins);
  for (int64_t tile = 0; tile < count; ++tile) {
    float* pixels[kIn][kIn];
    for (int cell = 0; cell < kIn * kIn; ++cell) {
      const int64_t row = corner_of(tile).first + cell / kIn - 1;
      const int64_t column = corner_of(tile).second + cell % kIn - 1;
      const bool inside = row >= 0 && row < input.rows && column >= 0 && column < input.columns;
      pixels[cell / kIn][cell % kIn] = inside ? input.at(row, column) : zeros.data();
    }
    for (int64_t in = 0; in < ins; in += kLanes) {
      transform<Winograd<kOut>::kInput>([&](int i, int j) VITREO_AVX2 { return lanes_at(pixels[i][j] + in); },
                                        [&](int i, int j, Lanes value)
                                            VITREO_AVX2 { lanes_at(before.at(i * kIn + j, tile) + in) = value; });
    }
  }
  for (int cell = 0; cell < kIn * kIn; ++cell) {
    for (int64_t out = 0; out < outs; out += kPanel) {
      const float* from = before.at(cell, 0);
      float* to = after.at(cell, 0) + out;
      multiply(
          0, count, {1, ins, 0}, weights + (cell * output.channels + panels.first * kPanel + out) * ins,
          [=](int64_t tile) { return from + tile * ins; },
          [=](int64_t tile, int64_t lane, Lanes sums) VITREO_AVX2 { lanes_at(to + tile * outs + lane) = sums; });
    }
  }
  for (int64_t tile = 0; tile < count; ++tile) {
    const auto [top, left] = corner_of(tile);
    for (int64_t out = 0; out < outs; out += kLanes) {
      transform<Winograd<kOut>::kOutput>(
          [&](int i, int j) VITREO_AVX2 { return lanes_at(after.at(i * kIn + j, tile) + out); },
          [&](int i, int j, Lanes sums) VITREO_AVX2 {
            if (top + i < output.rows && left + j < output.columns)
              finish((top + i) * output.columns + left + j, panels.first * kPanel + out, sums);
          });
    }
  }
}

}  // namespace

bool CpuConvolution::can_run(int64_t out_channels) { return out_channels % kPanel == 0 && has_avx2(); }

CpuConvolution::CpuConvolution(std::vector<float> weights, std::vector<float> bias, int64_t kernel, int64_t stride)
    : weights_(std::move(weights)), bias_(std::move(bias)), kernel_(kernel), stride_(stride) {}

VITREO_AVX2 void CpuConvolution::run_direct(const FeatureMap& input, bool relu, const FeatureMap* shortcut,
                                            const FeatureMap& output) {
  const int64_t inputs = kernel_ * kernel_ * input.channels;
  if (std::exchange(packed_for_, 0) != 0) {
    packed_.clear();
    add_panels(packed_, output.channels, inputs, [&](int64_t out, int64_t i) { return weights_[out * inputs + i]; });
  }
  const FeatureMap source = padded(input, kernel_ / 2);
  const Finish finish{&output, shortcut, bias_.data(), relu};
  const int64_t pixels = output.rows * output.columns;
  const int64_t panels = output.channels / kPanel;
  std::vector<const float*> starts(pixels);
  for (int64_t i = 0; i < pixels; ++i)
    starts[i] = source.at(i / output.columns * stride_, i % output.columns * stride_);
  const int64_t tasks = std::max<int64_t>(pixels / kRowsPerTask, 1);
  const int64_t rows_each = parts(parts(pixels, tasks), kRows) * kRows;
#pragma omp parallel for
  for (int64_t task = 0; task < parts(pixels, rows_each) * panels; ++task) {
    const int64_t first = task / panels * rows_each;
    const int64_t channel = task % panels * kPanel;
    multiply(
        first, std::min(first + rows_each, pixels),
        {kernel_, kernel_ * input.channels, source.columns * source.channels}, &packed_[channel * inputs],
        [&](int64_t pixel) { return starts[pixel]; },
        [&](int64_t pixel, int64_t lane, Lanes sums) VITREO_AVX2 { finish(pixel, channel + lane, sums); });
  }
}

template <int kOut>
VITREO_AVX2 void CpuConvolution::run_winograd(const FeatureMap& input, bool relu, const FeatureMap* shortcut,
                                              const FeatureMap& output) {
  using Transforms = Winograd<kOut>;
  constexpr int kIn = kOut + 2;
  const int64_t ins = input.channels;
  const int64_t outs = output.channels;
  if (std::exchange(packed_for_, kOut) != kOut) {
    packed_.clear();
    for (int cell = 0; cell < kIn * kIn; ++cell) {
      add_panels(packed_, outs, ins, [&](int64_t out, int64_t in) {
        double sum = 0;
        for (int tap = 0; tap < 9; ++tap)
          sum += Transforms::kKernel[cell / kIn][tap / 3] * Transforms::kKernel[cell % kIn][tap % 3] *
                 weights_[(out * 9 + tap) * ins + in];
        return static_cast<float>(sum);
      });
    }
  }
  // A task takes some tiles and some output channels from start to end, so that no core waits for another's cache.
  const int64_t tiles = parts(output.rows, kOut) * parts(output.columns, kOut);
  const int64_t threads = omp_get_max_threads();
  const int64_t blocks = tiles <= kTilesPerTask ? 1 : 2 * parts(tiles, 2 * kTilesPerTask);
  const int64_t slices = blocks >= threads ? 1 : std::min(threads / blocks, outs / kPanel);
  const Finish finish{&output, shortcut, bias_.data(), relu};
#pragma omp parallel for
  for (int64_t task = 0; task < blocks * slices; ++task) {
    const auto share = [](int64_t whole, int64_t part, int64_t of) {
      return Span{whole * part / of, whole * (part + 1) / of};
    };
    convolve_tiles<kOut>(input, packed_.data(), share(tiles, task / slices, blocks),
                         share(outs / kPanel, task % slices, slices), finish);
  }
}

FeatureMap CpuConvolution::run(const FeatureMap& input, bool relu, const FeatureMap* shortcut) {
  FeatureMap output(parts(input.rows, stride_), parts(input.columns, stride_), std::ssize(bias_));
  if (kernel_ != 3 || stride_ != 1 || input.channels % kLanes != 0) {
    run_direct(input, relu, shortcut, output);
  } else if (input.rows > 8) {
    run_winograd<4>(input, relu, shortcut, output);
  } else {
    // Larger tiles would save fewer products here than their larger weights cost to read.
    run_winograd<2>(input, relu, shortcut, output);
  }
  return output;
}

VITREO_AVX2 FeatureMap max_pool(const FeatureMap& input) {
  FeatureMap output(parts(input.rows, 2), parts(input.columns, 2), input.channels);
#pragma omp parallel for
  for (int64_t pixel = 0; pixel < output.rows * output.columns; ++pixel) {
    const int64_t row = pixel / output.columns;
    const int64_t column = pixel % output.columns;
    float* best = output.at(row, column);
    std::fill_n(best, output.channels, 0.0F);
    for (int64_t i = std::max<int64_t>(2 * row - 1, 0); i < std::min(2 * row + 2, input.rows); ++i) {
      for (int64_t j = std::max<int64_t>(2 * column - 1, 0); j < std::min(2 * column + 2, input.columns); ++j)
        std::transform(best, best + output.channels, input.at(i, j), best,
                       [](float a, float b) { return std::max(a, b); });
    }
  }
  return output;
}

}  // namespace vitreo
