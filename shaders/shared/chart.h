// Places on the wall of the eye.
//
// The eye frame has its origin at the centre of the globe, +z towards the cornea and the superior side at -y; its unit
// is the millimetre. Bruch's membrane is a sphere, and heights are measured inwards from it. The chart is the sphere's
// stereographic projection about the fovea, where it has true scale.
#ifndef VITREO_SHARED_CHART_H
#define VITREO_SHARED_CHART_H

#include "portable.h"

BEGIN_SHARED

const float kLimbusRadiusMm = 5.85f;
const float kWallMm = 0.9f;

SHARED vec2 chart_from_eye(float radius_mm, vec3 point_mm) {
  return vec2(point_mm) * (2.0f * radius_mm / max(length(point_mm) - point_mm.z, 1e-3f));
}

SHARED vec3 eye_from_chart(float radius_mm, vec2 chart_mm, float height_mm) {
  const vec2 q = chart_mm / (2.0f * radius_mm);
  return vec3(2.0f * q, dot(q, q) - 1.0f) * ((radius_mm - height_mm) / (dot(q, q) + 1.0f));
}

/// How far along a ray it leaves a sphere about the origin.
SHARED float sphere_exit_mm(float radius_mm, vec3 origin_mm, vec3 direction) {
  const float b = dot(origin_mm, direction);
  return sqrt(max(b * b - dot(origin_mm, origin_mm) + radius_mm * radius_mm, 0.0f)) - b;
}

// One map covers the whole retina, with its texels crowded towards the fovea.
const float kMapKneeMm = 9.0f;
const float kMapReachMm = 30.0f;
const float kMapScale = 0.5f * (kMapReachMm + kMapKneeMm) / kMapReachMm;

SHARED vec2 map_from_chart(vec2 chart_mm) { return 0.5f + kMapScale * chart_mm / (abs(chart_mm) + kMapKneeMm); }

SHARED vec2 chart_from_map(vec2 uv) {
  const vec2 u = (uv - 0.5f) / kMapScale;
  return kMapKneeMm * u / (1.0f - abs(u));
}

/// Millimetres of chart for the whole width of a map, at the local scale.
SHARED vec2 map_span_mm(vec2 chart_mm) {
  const vec2 d = abs(chart_mm) + kMapKneeMm;
  return d * d / (kMapScale * kMapKneeMm);
}

// The vessel map holds the thickness of blood in arteries, veins and the choroid, over this scale. Its fourth channel
// holds the conjunctiva's vessels, seen from the front, out to kFrontReachMm.
const float kBloodScaleMm = 0.3f;
const float kFrontReachMm = 14.0f;

// The membranes are square grids of particles about the fovea. The sheet map has one texel for each.
const int kSheetSide = 41;
const float kSheetSpacingMm = 0.2f;

SHARED vec2 sheet_map_from_chart(vec2 chart_mm) {
  return 0.5f + chart_mm / (kSheetSpacingMm * float(kSheetSide));
}

END_SHARED
#endif
