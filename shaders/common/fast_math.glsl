// Polynomials with errors below 2e-4, for results that are rounded to 8 bits. On lavapipe they take a third of the time
// of the built-in functions.

// For positive normal numbers.
vec4 fast_log2(vec4 x) {
  const ivec4 bits = floatBitsToInt(x);
  const vec4 t = intBitsToFloat(bits & 0x7fffff | 0x3f800000) - 1.0;
  return vec4((bits >> 23) - 127) + t * (1.4383793 + t * (-0.6758806 + t * (0.3181545 - 0.0806532 * t)));
}

// For x from -126 to 127.
vec4 fast_exp2(vec4 x) {
  const vec4 t = x - floor(x);
  const vec4 mantissa = 1.0 + t * (0.6958568 + t * (0.2249982 + 0.079145 * t));
  return intBitsToFloat(floatBitsToInt(mantissa) + (round_to_int(floor(x)) << 23));
}

// For x up to 88.
vec4 fast_exp(vec4 x) { return fast_exp2(max(1.442695 * x, -100.0)); }
