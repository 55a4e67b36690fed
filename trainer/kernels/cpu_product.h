#pragma once

#include <cstdint>

namespace vitreo {

/// Whether `multiply_by_bf16` can take rows of this length on this processor.
bool can_multiply_by_bf16(int64_t length);

/// out[row, column] = the dot product of x[row] and weights[column], in fp32.
///
/// With few rows, a product waits on the memory that holds the weights. Language models are published in bf16, so
/// widening each weight in a register halves that wait and changes no digit.
void multiply_by_bf16(const float* x, int64_t rows, int64_t length, const uint16_t* weights, int64_t columns,
                      float* out);

}  // namespace vitreo
