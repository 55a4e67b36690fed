// Noise from integer hashes, which every processor computes alike.
#ifndef VITREO_SHARED_NOISE_H
#define VITREO_SHARED_NOISE_H

#include "portable.h"

BEGIN_SHARED

SHARED uint hash(uint x) {
  x = (x ^ (x >> 16u)) * 0x7feb352du;
  x = (x ^ (x >> 15u)) * 0x846ca68bu;
  return x ^ (x >> 16u);
}

SHARED uint hash_cell(ivec2 cell, uint seed) {
  return hash(uint(cell.x) * 0x9e3779b1u + uint(cell.y) * 0x85ebca77u + seed);
}

/// Two numbers in [-1, 1] from the halves of a hash.
SHARED vec2 signed_pair(uint bits) { return vec2(int(bits & 0xffffu), int(bits >> 16u)) / 32767.5f - 1.0f; }

SHARED float corner_slope(ivec2 cell, ivec2 corner, vec2 inside, uint seed) {
  return dot(signed_pair(hash_cell(cell + corner, seed)), inside - vec2(corner));
}

/// Gradient noise with features one unit apart, a deviation of about 0.37 and extremes near -1 and 1.
SHARED float noise(vec2 p, uint seed) {
  const ivec2 cell = floor_to_int(p);
  const vec2 f = p - floor(p);
  const vec2 w = f * f * (3.0f - 2.0f * f);
  return 1.8f * mix(mix(corner_slope(cell, ivec2(0, 0), f, seed), corner_slope(cell, ivec2(1, 0), f, seed), w.x),
                    mix(corner_slope(cell, ivec2(0, 1), f, seed), corner_slope(cell, ivec2(1, 1), f, seed), w.x), w.y);
}

/// Two octaves, turned against each other so that no lattice shows.
SHARED float rough_noise(vec2 p, uint seed) {
  return 0.85f * noise(p + 0.37f, seed) +
         0.5f * noise(vec2(1.7f * p.x - 1.3f * p.y, 1.3f * p.x + 1.7f * p.y), seed + 1u);
}

/// A smooth random function of time, with a deviation of about 0.4.
SHARED float wander(float t, uint seed) { return noise(vec2(t + 0.31f, 0.5f), hash(seed)); }
SHARED vec2 wander2(float t, uint seed) { return vec2(wander(t, seed), wander(t + 0.5f, ~seed)); }

/// Round spots scattered one to a cell in the share `density` of cells: 1 at a centre, 0 from the edge outwards.
SHARED float spots(vec2 p, float density, uint seed) {
  const uint bits = hash_cell(floor_to_int(p), seed);
  const vec2 draws = 0.5f + 0.5f * signed_pair(hash(bits));
  const vec2 offset = (p - floor(p) - 0.5f - 0.2f * signed_pair(bits)) / mix(0.1f, 0.3f, draws.y);
  return draws.x < density ? saturate(1.0f - dot(offset, offset)) : 0.0f;
}

END_SHARED
#endif
