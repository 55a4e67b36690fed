#include "trainer/kernels/time_product.h"

#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "trainer/kernels/lanes.h"

namespace vitreo {
namespace {

constexpr int64_t kFramesPerTask = 8 * kRows;
constexpr int64_t kFramesPerSum = 64;

/// Taps with one shift count as one, and those that reach only padding as none.
std::vector<int64_t> distinct_shifts(const TimeProduct& product) {
  std::vector<int64_t> shifts;
  for (const int64_t shift : product.shifts) {
    if (std::abs(shift) < product.time && !std::ranges::contains(shifts, shift)) shifts.push_back(shift);
  }
  return shifts;
}

/// The weights as [panel, shift, in, kPanel]. Transposed, they run the convolution backwards.
struct Panels {
  Panels(const TimeProduct& product, const float* weights, bool transposed)
      : ins(transposed ? product.outs : product.ins),
        outs(transposed ? product.ins : product.outs),
        shifts(distinct_shifts(product)),
        values(shifts.size() * ins * outs) {
    const int64_t taps = std::ssize(product.shifts);
    const int64_t in_step = transposed ? product.ins * taps : taps;
    const int64_t out_step = transposed ? taps : product.ins * taps;
#pragma omp parallel for
    for (int64_t panel = 0; panel < outs / kPanel; ++panel) {
      for (int64_t tap = 0; tap < taps; ++tap) {
        const int64_t shift = std::ranges::find(shifts, product.shifts[tap]) - shifts.begin();
        for (int64_t in = 0; in < ins && shift < std::ssize(shifts); ++in) {
          const float* from = weights + panel * kPanel * out_step + in * in_step + tap;
          float* to = &values[((panel * std::ssize(shifts) + shift) * ins + in) * kPanel];
          for (int64_t lane = 0; lane < kPanel; ++lane) to[lane] += from[lane * out_step];
        }
      }
    }
    for (int64_t& shift : shifts) shift *= transposed ? -1 : 1;
  }

  int64_t ins, outs;
  std::vector<int64_t> shifts;
  std::vector<float> values;
};

/// Calls store(frame, out, sums) for one panel of kRows frames of a sequence, or as many as it has left.
template <class Store>
VITREO_AVX2 inline void multiply(const Panels& panels, int64_t out, const float* sequence, int64_t first, int64_t time,
                                 const float* zeros, const Store& store) {
  const int64_t ins = panels.ins;
  const float* weights = &panels.values[out * std::ssize(panels.shifts) * ins];
  __m256 sums[kRows][2] = {};
  for (const int64_t shift : panels.shifts) {
    const int64_t from = first + shift;
    if (from + kRows > 0 && from < time) {
      const float* frames[kRows];
#pragma GCC unroll 6
      for (int64_t i = 0; i < kRows; ++i)
        frames[i] = from + i >= 0 && from + i < time ? sequence + (from + i) * ins : zeros;
#pragma GCC unroll 2
      for (int64_t in = 0; in < ins; ++in)
        accumulate(sums, weights + in * kPanel, [&](int64_t i) { return frames[i][in]; });
    }
    weights += ins * kPanel;
  }
#pragma GCC unroll 12
  for (int64_t i = 0; i < 2 * kRows; ++i) {
    if (first + i / 2 < time) store(first + i / 2, out + i % 2 * kLanes, sums[i / 2][i % 2]);
  }
}

/// Calls store(row, out, sums) for every vector of the output, where rows count through all sequences.
template <class Store>
VITREO_AVX2 void convolve(const TimeProduct& product, const Panels& panels, const float* x, const Store& shared_store) {
  const std::vector<float> zeros(panels.ins);
  const int64_t time = product.time;
  const int64_t tasks_each = parts(time, kFramesPerTask);
#pragma omp parallel for
  for (int64_t task = 0; task < product.sequences * tasks_each; ++task) {
    const Store store = shared_store;  // a copy that no store to memory can change
    const int64_t start = task / tasks_each * time;
    const int64_t first = task % tasks_each * kFramesPerTask;
    for (int64_t out = 0; out < panels.outs; out += kPanel) {
      for (int64_t frame = first; frame < std::min(first + kFramesPerTask, time); frame += kRows) {
        multiply(panels, out, x + start * panels.ins, frame, time, zeros.data(),
                 [&](int64_t at, int64_t channel, Lanes sums) VITREO_AVX2 { store(start + at, channel, sums); });
      }
    }
  }
}

/// Adds the products of kCount input channels and one panel of gradients, over some frames, to [in, out].
template <int64_t kCount>
VITREO_AVX2 inline void correlate(const float* x, int64_t ins, const float* gradients, int64_t outs, int64_t frames,
                                  float* total) {
  __m256 sums[kCount][2] = {};
#pragma GCC unroll 2
  for (int64_t frame = 0; frame < frames; ++frame, x += ins, gradients += outs)
    accumulate(sums, gradients, [&](int64_t in) { return x[in]; });
#pragma GCC unroll 12
  for (int64_t i = 0; i < 2 * kCount; ++i) lanes_at(total + i / 2 * outs + i % 2 * kLanes) += Lanes(sums[i / 2][i % 2]);
}

VITREO_AVX2 void correlate_all(const float* x, int64_t ins, const float* gradients, int64_t outs, int64_t frames,
                               float* total) {
  for (int64_t in = 0, count = 0; in < ins && frames > 0; in += count) {
    count = ins - in >= kRows ? kRows : ins - in >= 4 ? 4 : 1;
    for (int64_t out = 0; out < outs; out += kPanel) {
      float* to = total + in * outs + out;
      if (count == kRows) correlate<kRows>(x + in, ins, gradients + out, outs, frames, to);
      if (count == 4) correlate<4>(x + in, ins, gradients + out, outs, frames, to);
      if (count == 1) correlate<1>(x + in, ins, gradients + out, outs, frames, to);
    }
  }
}

}  // namespace

VITREO_AVX2 void TimeProduct::forward(const float* x, const float* weights, const float* bias, const float* residual,
                                      const float* present, uint32_t seed, float* y, uint8_t* gates) const {
  const auto dropped_below = static_cast<uint32_t>(static_cast<double>(dropout) * 0x1p32);
  const float gain = 1 / (1 - dropout);
  convolve(*this, {*this, weights, false}, x,
           [=, outs = outs, relu = relu](int64_t row, int64_t out, Lanes sums) VITREO_AVX2 {
             const int64_t at = row * outs + out;
             const bool there = present == nullptr || present[row] != 0;
             sums += lanes_at(bias + out);
             auto open = relu ? LaneBits(~(sums <= 0)) : ~LaneBits{};
             if (dropped_below > 0) {
               LaneBits luck = (LaneBits{0, 1, 2, 3, 4, 5, 6, 7} + static_cast<uint32_t>(at)) * 0x9e3779b1U + seed;
               luck = (luck ^ (luck >> 16U)) * 0x7feb352dU;
               open &= LaneBits((luck ^ (luck >> 15U)) * 0x846ca68bU >= dropped_below);
             }
             sums = Lanes(LaneBits(sums * gain) & open);
             if (residual != nullptr) sums += lanes_at(residual + at);
             lanes_at(y + at) = there ? sums : Lanes{};
             gates[at / kLanes] = there ? _mm256_movemask_ps(Lanes(open)) : 0;
           });
}

VITREO_AVX2 void TimeProduct::pass_gates(const float* gradient, const uint8_t* gates, float* of_sums) const {
  const float gain = 1 / (1 - dropout);
#pragma omp parallel for
  for (int64_t i = 0; i < sequences * time * outs / kLanes; ++i) {
    const auto open = LaneBits((LaneBits{1, 2, 4, 8, 16, 32, 64, 128} & uint32_t{gates[i]}) != 0);
    lanes_at(of_sums + i * kLanes) = Lanes(LaneBits(lanes_at(gradient + i * kLanes) * gain) & open);
  }
}

VITREO_AVX2 void TimeProduct::input_gradient(const float* of_sums, const float* weights, float* of_x) const {
  convolve(*this, {*this, weights, true}, of_sums, [of_x, ins = ins](int64_t row, int64_t in, Lanes sums) VITREO_AVX2 {
    lanes_at(of_x + row * ins + in) = sums;
  });
}

VITREO_AVX2 void TimeProduct::weight_gradients(const float* of_sums, const float* x, float* of_weights,
                                               float* of_bias) const {
  const std::vector<int64_t> distinct = distinct_shifts(*this);
  const int64_t tasks_each = parts(time, kFramesPerSum);
  const int64_t tasks = sequences * tasks_each;
  // Each share of the frames has totals of its own, [shift, in, out] and then the bias, so they add up in one order.
  const int64_t shares = std::min<int64_t>(omp_get_max_threads(), tasks);
  const int64_t bias_at = std::ssize(distinct) * ins * outs;
  const int64_t size = bias_at + outs;
  const auto totals = std::make_unique_for_overwrite<float[]>(shares * size);
#pragma omp parallel for
  for (int64_t share = 0; share < shares; ++share) {
    float* total = &totals[share * size];
    std::fill_n(total, size, 0.0F);
    for (int64_t task = tasks * share / shares; task < tasks * (share + 1) / shares; ++task) {
      const int64_t start = task / tasks_each * time;
      const int64_t first = task % tasks_each * kFramesPerSum;
      const int64_t end = std::min(first + kFramesPerSum, time);
      for (int64_t i = 0; i < std::ssize(distinct); ++i) {
        const int64_t from = std::max(first, -distinct[i]);
        correlate_all(x + (start + from + distinct[i]) * ins, ins, of_sums + (start + from) * outs, outs,
                      std::min(end, time - distinct[i]) - from, total + i * ins * outs);
      }
      for (int64_t row = start + first; row < start + end; ++row) {
        for (int64_t out = 0; out < outs; out += kLanes)
          lanes_at(total + bias_at + out) += lanes_at(of_sums + row * outs + out);
      }
    }
  }
  const auto sum_at = [&](int64_t at) VITREO_AVX2 {
    Lanes sum{};
    for (int64_t share = 0; share < shares; ++share) sum += lanes_at(&totals[share * size + at]);
    return sum;
  };
  const int64_t taps = std::ssize(shifts);
#pragma omp parallel for
  for (int64_t out = 0; out < outs; out += kLanes) {
    lanes_at(of_bias + out) = sum_at(bias_at + out);
    for (int64_t tap = 0; tap < taps; ++tap) {
      const int64_t i = std::ranges::find(distinct, shifts[tap]) - distinct.begin();
      for (int64_t in = 0; in < ins; ++in) {
        const Lanes sum = i < std::ssize(distinct) ? sum_at((i * ins + in) * outs + out) : Lanes{};
        for (int64_t lane = 0; lane < kLanes; ++lane) of_weights[((out + lane) * ins + in) * taps + tap] = sum[lane];
      }
    }
  }
}

}  // namespace vitreo
