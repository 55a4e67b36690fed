#pragma once

#include "trainer/models/encoder.h"

// What the encoders that are learnt from scratch are built of.
namespace vitreo {

struct Conv {
  int64_t in;
  int64_t out;
  std::array<int64_t, 2> stride = {1, 1};
  std::array<int64_t, 2> kernel = {3, 3};
  std::array<int64_t, 2> padding = {1, 1};
  int64_t row_dilation = 1;
};

/// Each with a batch norm and a ReLU.
torch::nn::Sequential convolutions(std::initializer_list<Conv> layers);

/// Of those stacks. What leaves a stack stays fp32, and so does prediction.
void train_convolutions_in_bf16(const torch::nn::Module& encoder);

/// One hidden layer, twice as wide as the output.
torch::nn::Sequential perceptron(int64_t in, int64_t out);

/// The mean position along the last axis, in cells, under weights that sum to 1 along it.
Tensor expected_cell(const Tensor& weights);

/// `count` offsets from a centre, `middle_step` apart there and ever wider apart until they span ±`reach`.
Tensor foveated_offsets(int64_t count, double middle_step, double reach, torch::Device device);

}  // namespace vitreo
