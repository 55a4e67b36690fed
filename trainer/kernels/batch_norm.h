#pragma once

#include <cstdint>

namespace vitreo {

/// Batch norm with a shortcut and a ReLU, in the fewest passes over memory:
///   y = relu(x * gain + offset + shortcut)
/// Maps are [pixel, channel], of floats or, as uint16_t, of bf16. `channels` is a multiple of kLanes.
template <class Value>
struct BatchNormPasses {
  int64_t pixels, channels;
  bool relu;

  /// Each channel's mean, and its variance about that.
  void measure(const Value* x, float* mean, float* variance) const;

  /// `shortcut` may be null.
  void apply(const Value* x, const float* gain, const float* offset, const Value* shortcut, Value* y) const;

  struct Saved {
    const Value *x, *y;
    const float *mean, *inverse_deviation, *gain;
  };

  /// For statistics that came from `measure`. `of_shortcut` may be null.
  void backward(const Value* gradient, const Saved& saved, Value* of_x, Value* of_shortcut, float* of_scale,
                float* of_shift) const;
};

}  // namespace vitreo
