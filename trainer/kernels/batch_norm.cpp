#include "trainer/kernels/batch_norm.h"

#include <omp.h>

#include <algorithm>
#include <vector>

#include "trainer/kernels/lanes.h"

namespace vitreo {
namespace {

/// A float adds up this many values before a double takes over.
constexpr int64_t kPixelsPerSum = 256;

VITREO_AVX2 inline Lanes load(const float* values) { return lanes_at(values); }
VITREO_AVX2 inline void store(float* values, Lanes lanes) { lanes_at(values) = lanes; }

VITREO_AVX2 inline Lanes load(const uint16_t* values) {
  return Lanes(LaneBits(_mm256_cvtepu16_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(values)))) << 16U);
}

/// Rounds to the nearest, and a tie to even.
VITREO_AVX2 inline void store(uint16_t* values, Lanes lanes) {
  const auto bits = LaneBits(lanes);
  const auto rounded = __m256i((bits + 0x7fffU + (bits >> 16U & 1U)) >> 16U);
  _mm_storeu_si128(reinterpret_cast<__m128i*>(values),
                   _mm_packus_epi32(_mm256_castsi256_si128(rounded), _mm256_extracti128_si256(rounded, 1)));
}

/// For each channel, the sums over all pixels of the two vectors that `terms(at, channel)` gives: [2, channel].
template <class Terms>
VITREO_AVX2 std::vector<double> sum_over_pixels(int64_t pixels, int64_t channels, const Terms& shared_terms) {
  const int64_t shares = omp_get_max_threads();
  std::vector<double> totals(shares * 2 * channels);
#pragma omp parallel for
  for (int64_t share = 0; share < shares; ++share) {
    const Terms terms = shared_terms;
    std::vector<float> sums(2 * channels);
    for (int64_t first = pixels * share / shares, end = pixels * (share + 1) / shares; first < end;
         first += kPixelsPerSum) {
      float* of_firsts = sums.data();
      float* of_seconds = of_firsts + channels;
      for (int64_t pixel = first; pixel < std::min(first + kPixelsPerSum, end); ++pixel) {
        for (int64_t channel = 0; channel < channels; channel += kLanes) {
          Lanes one;
          Lanes other;
          terms(pixel * channels + channel, channel, one, other);
          lanes_at(of_firsts + channel) += one;
          lanes_at(of_seconds + channel) += other;
        }
      }
      for (int64_t i = 0; i < 2 * channels; ++i) totals[share * 2 * channels + i] += sums[i];
      std::ranges::fill(sums, 0.0F);
    }
  }
  for (int64_t i = 2 * channels; i < std::ssize(totals); ++i) totals[i % (2 * channels)] += totals[i];
  return totals;
}

template <class Work>
VITREO_AVX2 void for_each_vector(int64_t pixels, int64_t channels, const Work& shared_work) {
#pragma omp parallel
  {
    const Work work = shared_work;
#pragma omp for nowait
    for (int64_t pixel = 0; pixel < pixels; ++pixel) {
      for (int64_t channel = 0; channel < channels; channel += kLanes) work(pixel * channels + channel, channel);
    }
  }
}

}  // namespace

template <class Value>
void BatchNormPasses<Value>::measure(const Value* x, float* mean, float* variance) const {
  // Squares are taken about the first pixel, so that a large mean costs the variance no digits.
  for_each_vector(1, channels, [=](int64_t at, int64_t channel) VITREO_AVX2 { store(mean + channel, load(x + at)); });
  const auto sums =
      sum_over_pixels(pixels, channels, [=](int64_t at, int64_t channel, Lanes& apart, Lanes& square) VITREO_AVX2 {
        apart = load(x + at) - load(mean + channel);
        square = apart * apart;
      });
  for (int64_t channel = 0; channel < channels; ++channel) {
    const double apart = sums[channel] / static_cast<double>(pixels);
    mean[channel] += static_cast<float>(apart);
    variance[channel] =
        static_cast<float>(std::max(sums[channels + channel] / static_cast<double>(pixels) - apart * apart, 0.0));
  }
}

template <class Value>
void BatchNormPasses<Value>::apply(const Value* x, const float* gain, const float* offset, const Value* shortcut,
                                   Value* y) const {
  for_each_vector(pixels, channels, [=, relu = relu](int64_t at, int64_t channel) VITREO_AVX2 {
    Lanes value = _mm256_fmadd_ps(load(x + at), load(gain + channel), load(offset + channel));
    if (shortcut != nullptr) value += load(shortcut + at);
    store(y + at, relu ? Lanes(_mm256_max_ps(_mm256_setzero_ps(), value)) : value);
  });
}

template <class Value>
void BatchNormPasses<Value>::backward(const Value* gradient, const Saved& saved, Value* of_x, Value* of_shortcut,
                                      float* of_scale, float* of_shift) const {
  // What passes the ReLU is the shortcut's gradient. Without one, it waits where that of x will be.
  Value* passed = of_shortcut != nullptr ? of_shortcut : of_x;
  const auto sums = sum_over_pixels(
      pixels, channels, [=, relu = relu](int64_t at, int64_t channel, Lanes& plain, Lanes& weighted) VITREO_AVX2 {
        plain = load(gradient + at);
        if (relu) plain = Lanes(LaneBits(plain) & LaneBits(load(saved.y + at) > 0));
        store(passed + at, plain);
        weighted = plain * (load(saved.x + at) - load(saved.mean + channel));
      });
  std::vector<float> levels(channels);
  std::vector<float> slopes(channels);
  for (int64_t channel = 0; channel < channels; ++channel) {
    of_shift[channel] = static_cast<float>(sums[channel]);
    of_scale[channel] = static_cast<float>(sums[channels + channel]) * saved.inverse_deviation[channel];
    levels[channel] = of_shift[channel] / static_cast<float>(pixels);
    slopes[channel] = of_scale[channel] * saved.inverse_deviation[channel] / static_cast<float>(pixels);
  }
  for_each_vector(
      pixels, channels, [=, level = levels.data(), slope = slopes.data()](int64_t at, int64_t channel) VITREO_AVX2 {
        const Lanes apart = load(saved.x + at) - load(saved.mean + channel);
        store(of_x + at,
              (load(passed + at) - load(level + channel) - apart * load(slope + channel)) * load(saved.gain + channel));
      });
}

template struct BatchNormPasses<float>;
template struct BatchNormPasses<uint16_t>;

}  // namespace vitreo
