#pragma once

#include <cstdint>
#include <memory>
#include <vector>

// Inference on one picture at a time, for processors with AVX2. LibTorch's convolutions already run near such a
// processor's peak, so the way to be faster is to multiply less, by Winograd's method (Lavin and Gray, 2016).
namespace vitreo {

/// [row, column, channel]
struct FeatureMap {
  FeatureMap(int64_t rows, int64_t columns, int64_t channels)
      : rows(rows),
        columns(columns),
        channels(channels),
        values(std::make_shared_for_overwrite<float[]>(rows * columns * channels)) {}

  float* at(int64_t row, int64_t column) const { return values.get() + (row * columns + column) * channels; }

  int64_t rows, columns, channels;
  std::shared_ptr<float[]> values;
};

/// A convolution with a square kernel, padded by half of it.
class CpuConvolution {
 public:
  static bool can_run(int64_t out_channels);

  /// `weights` is [out, row, column, in].
  CpuConvolution(std::vector<float> weights, std::vector<float> bias, int64_t kernel, int64_t stride);

  /// Adds `shortcut`, if there is one, before any ReLU.
  FeatureMap run(const FeatureMap& input, bool relu, const FeatureMap* shortcut = nullptr);

 private:
  template <int kOut>
  void run_winograd(const FeatureMap& input, bool relu, const FeatureMap* shortcut, const FeatureMap& output);
  void run_direct(const FeatureMap& input, bool relu, const FeatureMap* shortcut, const FeatureMap& output);

  std::vector<float> weights_;
  std::vector<float> bias_;
  int64_t kernel_;
  int64_t stride_;
  std::vector<float> packed_;  ///< The weights as the last run's method wants them.
  int packed_for_ = -1;
};

/// The maximum over 3x3 cells, at a stride of 2, of values that are not negative.
FeatureMap max_pool(const FeatureMap& input);

}  // namespace vitreo
