// The headers in this directory compile both as GLSL and as C++, so that the sensors and the labels share one geometry.
// They use no swizzles, and their structs have scalar layout, which is also that of C++.
#ifndef VITREO_SHARED_PORTABLE_H
#define VITREO_SHARED_PORTABLE_H

#ifdef __cplusplus
#include <glm/glm.hpp>

#define SHARED inline
#define IN(Type) const Type&
#define UNROLL
#define BEGIN_SHARED namespace vitreo {
#define END_SHARED }
#define ASSERT_WORDS(Type, words) static_assert(sizeof(Type) == sizeof(float) * (words) && alignof(Type) == 4);

namespace vitreo {
using glm::abs, glm::clamp, glm::exp, glm::floor, glm::max, glm::min, glm::mix, glm::pow, glm::smoothstep, glm::sqrt;
using glm::cross, glm::dot, glm::length, glm::normalize;
using glm::ivec2, glm::ivec3, glm::mat3, glm::uint, glm::vec2, glm::vec3, glm::vec4;

inline ivec2 floor_to_int(vec2 value) { return {floor(value)}; }
}  // namespace vitreo
#else
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_control_flow_attributes : require
#define SHARED
#define IN(Type) Type
#define UNROLL [[unroll]]
#define BEGIN_SHARED
#define END_SHARED
#define ASSERT_WORDS(Type, words)

// Adding this to a float within +-2^22 leaves the nearest integer in the low bits of the sum. On lavapipe that is about
// 20 times as fast as a conversion, which saturates one lane at a time.
const float kRoundingBias = 12582912.0;
const int kRoundingBiasBits = 0x4b400000;
ivec4 round_to_int(vec4 value) { return floatBitsToInt(value + kRoundingBias) - kRoundingBiasBits; }
int floor_to_int(float value) { return floatBitsToInt(floor(value) + kRoundingBias) - kRoundingBiasBits; }
ivec2 floor_to_int(vec2 value) { return floatBitsToInt(floor(value) + kRoundingBias) - kRoundingBiasBits; }
#endif

BEGIN_SHARED

const float kPi = 3.14159265f;

SHARED float square(float x) { return x * x; }
SHARED float saturate(float x) { return clamp(x, 0.0f, 1.0f); }
SHARED float bell(float x) {
  return exp(-x * x);
}

END_SHARED
#endif
