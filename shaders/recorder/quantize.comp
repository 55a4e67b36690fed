// What JPEG loses: each invocation transforms one 8 by 8 block of the planes, quantizes it and transforms it back.
#version 460
#include "recorder_pass.glsl"

// The example tables of ITU-T T.81, Annex K, which encoders scale by quality.
// clang-format off
const float kLumaSteps[64] = {
     16,  11,  10,  16,  24,  40,  51,  61,
     12,  12,  14,  19,  26,  58,  60,  55,
     14,  13,  16,  24,  40,  57,  69,  56,
     14,  17,  22,  29,  51,  87,  80,  62,
     18,  22,  37,  56,  68, 109, 103,  77,
     24,  35,  55,  64,  81, 104, 113,  92,
     49,  64,  78,  87, 103, 121, 120, 101,
     72,  92,  95,  98, 112, 100, 103,  99,
};
const float kChromaSteps[64] = {
     17,  18,  24,  47,  99,  99,  99,  99,
     18,  21,  26,  66,  99,  99,  99,  99,
     24,  26,  56,  99,  99,  99,  99,  99,
     47,  66,  99,  99,  99,  99,  99,  99,
     99,  99,  99,  99,  99,  99,  99,  99,
     99,  99,  99,  99,  99,  99,  99,  99,
     99,  99,  99,  99,  99,  99,  99,  99,
     99,  99,  99,  99,  99,  99,  99,  99,
};
// clang-format on

// The DCT's even frequencies depend only on the sums of mirrored samples, and its odd ones on their differences. This
// is the matrix from four of those to the four frequencies of one parity.
mat4 get_dct_matrix(int parity) {
  mat4 matrix;
  UNROLL for (int i = 0; i < 16; ++i) {
    const int frequency = 2 * (i % 4) + parity;
    matrix[i / 4][i % 4] = frequency == 0 ? sqrt(0.125) : 0.5 * cos(float((2 * (i / 4) + 1) * frequency) * kPi / 16.0);
  }
  return matrix;
}

// Turns the four mirrored quadrants into the four combinations of sums and differences, and back.
void apply_butterflies(inout mat4 parts[4]) {
  const mat4 sums[2] = {parts[0] + parts[1], parts[2] + parts[3]};
  const mat4 differences[2] = {parts[0] - parts[1], parts[2] - parts[3]};
  parts =
      mat4[](sums[0] + sums[1], differences[0] + differences[1], sums[0] - sums[1], differences[0] - differences[1]);
}

// Where row `row` of a quadrant lies, counted from the block's nearest edge.
int get_quadrant_index(ivec2 first, int quadrant, int row) {
  return get_plane_index(first + ivec2(4 * (quadrant & 1), quadrant < 2 ? row : 7 - row));
}

void main() {
  const ivec2 first = 8 * ivec2(gl_GlobalInvocationID.xy);
  if (!is_compressed() || first.x >= pass.padded_size.x || 2 * first.y >= 3 * pass.padded_size.y) return;
  const bool is_chroma = first.y >= pass.padded_size.y;
  const uint quality = view.jpeg_quality;
  const float scale = float(quality < 50u ? 5000u / quality : 200u - 2u * quality) / 100.0;

  mat4 parts[4];  // [part][y][x]
  UNROLL for (int i = 0; i < 16; ++i) {
    const vec4 samples = unpack_bytes(Words(pass.planes).at[get_quadrant_index(first, i / 4, i % 4)]) - 128.0;
    parts[i / 4][i % 4] = (i / 4 & 1) == 0 ? samples : samples.wzyx;
  }
  apply_butterflies(parts);
  UNROLL for (int part = 0; part < 4; ++part) {
    const mat4 horizontal = get_dct_matrix(part & 1);
    const mat4 vertical = get_dct_matrix(part >> 1);
    mat4 coefficients = horizontal * parts[part] * transpose(vertical);
    UNROLL for (int i = 0; i < 16; ++i) {
      const int entry = 8 * (2 * (i / 4) + (part >> 1)) + 2 * (i % 4) + (part & 1);
      const float step =
          clamp(floor(scale * (is_chroma ? kChromaSteps[entry] : kLumaSteps[entry]) + 0.501), 1.0, 255.0);
      coefficients[i / 4][i % 4] = step * roundEven(coefficients[i / 4][i % 4] / step);
    }
    parts[part] = transpose(horizontal) * coefficients * vertical;
  }
  apply_butterflies(parts);
  UNROLL for (int i = 0; i < 16; ++i) {
    const vec4 samples = parts[i / 4][i % 4] + 128.0;
    Words(pass.planes).at[get_quadrant_index(first, i / 4, i % 4)] =
        pack_bytes((i / 4 & 1) == 0 ? samples : samples.wzyx);
  }
}
