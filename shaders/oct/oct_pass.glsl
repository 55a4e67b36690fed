// What the OCT's shaders share. The z of a workgroup is its scan.
#include "common/memory.glsl"
#include "shared/oct_job.h"

layout(push_constant, scalar) uniform Constants { OctPass pass; };
DECLARE_ARRAY(Scans, restrict readonly, Scan, 4);

#define scan Scans(pass.scans).at[gl_WorkGroupID.z]

// A hit word holds a distance along the beam in its high 20 bits, so that atomic maxima find the nearest or furthest,
// and 0 means no hit. Its low 12 bits are, for a tool's top, 8 of the cosine between its normal and the beam and 4 of
// class; for the flap, the crossing's length.
const float kHitUnitsPerMm = 16384.0;
const int kHitOrigin = 1 << 19;
const float kFlapLengthUnitsPerMm = 2048.0;

// To keep the nearest hit, give the negated distance.
uint encode_distance(float distance_mm) {
  return uint(clamp(kHitOrigin + floor_to_int(distance_mm * kHitUnitsPerMm + 0.5), 1, 2 * kHitOrigin - 1)) << 12u;
}

float decode_distance_mm(uint word) { return float(int(word >> 12u) - kHitOrigin) / kHitUnitsPerMm; }

int get_hit_index(int column, int word) {
  return (int(gl_WorkGroupID.z) * kHitWordsPerColumn + word) * pass.size.x + column;
}
