#pragma once

#include <cstdint>
#include <vector>

namespace vitreo {

/// A convolution over time and its gradients, without padded or joined copies of the input:
///   y[t] = present[t] * (residual[t] + dropout(relu(bias + sum over taps of weights[tap] x[t + shifts[tap]])))
/// Frames are [sequence, time, channel] and weights [out, in, tap]. `outs` is a multiple of kPanel.
struct TimeProduct {
  int64_t sequences, time, ins, outs;
  std::vector<int64_t> shifts;
  bool relu = false;
  float dropout = 0;

  /// `residual` and `present` may be null. `gates` gets a bit for each output: whether its sum got through.
  void forward(const float* x, const float* weights, const float* bias, const float* residual, const float* present,
               uint32_t seed, float* y, uint8_t* gates) const;

  /// From the gradient of y to that of the sums, which the next two take.
  void pass_gates(const float* gradient, const uint8_t* gates, float* of_sums) const;

  /// `ins` must be a multiple of kPanel too.
  void input_gradient(const float* of_sums, const float* weights, float* of_x) const;
  void weight_gradients(const float* of_sums, const float* x, float* of_weights, float* of_bias) const;
};

}  // namespace vitreo
