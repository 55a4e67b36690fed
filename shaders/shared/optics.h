// Where points of the eye appear in the microscope and in a B-scan. Pixel (0, 0) is the centre of the top left pixel.
#ifndef VITREO_SHARED_OPTICS_H
#define VITREO_SHARED_OPTICS_H

#include "portable.h"

BEGIN_SHARED

/// The unified camera model: a pinhole at xi = 0, a stereographic fisheye at xi = 1.
struct Lens {
  mat3 camera_from_eye;  // camera axes: x right, y down, z forward
  vec3 centre_mm;
  vec2 principal_px;
  float focal_px;
  float xi;
};
ASSERT_WORDS(Lens, 16)

/// Homogeneous pixel coordinates. The last is not positive for a point that the lens cannot see.
SHARED vec3 project(IN(Lens) lens, vec3 point_mm) {
  const vec3 q = lens.camera_from_eye * (point_mm - lens.centre_mm);
  const float w = q.z + lens.xi * length(q);
  return vec3(lens.focal_px * vec2(q) + w * lens.principal_px, w);
}

SHARED vec2 pixel_of(IN(Lens) lens, vec3 point_mm) {
  const vec3 h = project(lens, point_mm);
  return vec2(h) / max(h.z, 1e-4f);
}

SHARED vec3 ray_of(IN(Lens) lens, vec2 pixel) {
  const vec2 m = (pixel - lens.principal_px) / lens.focal_px;
  const float s = (lens.xi + sqrt(1.0f + (1.0f - lens.xi * lens.xi) * dot(m, m))) / (1.0f + dot(m, m));
  return vec3(s * m, s - lens.xi) * lens.camera_from_eye;
}

/// Pixels for each millimetre across the line of sight, near the middle of the field.
SHARED float magnification(IN(Lens) lens, float range_mm) { return lens.focal_px / ((1.0f + lens.xi) * range_mm); }

const float kVitreousIndex = 1.336f;
const float kRetinaIndex = 1.38f;

/// One B-scan: parallel beams that start on a line through `origin_mm`, the zero delay of the middle one.
struct ScanPlane {
  vec3 origin_mm;
  vec3 lateral;
  vec3 beam;
  float middle_column;
  float mm_per_column;
  float mm_per_row;  // geometric, in vitreous
  // The path to the eye differs from beam to beam by offset + tilt x + curvature x^2.
  float offset_mm;
  float tilt;
  float curvature_per_mm;
  float medium_index;  // above the retina
};
ASSERT_WORDS(ScanPlane, 16)

SHARED float scan_lateral_mm(IN(ScanPlane) scan, float column) {
  return (column - scan.middle_column) * scan.mm_per_column;
}

SHARED float scan_column(IN(ScanPlane) scan, vec3 point_mm) {
  return scan.middle_column + dot(point_mm - scan.origin_mm, scan.lateral) / scan.mm_per_column;
}

/// The row of a point `depth_mm` along a beam that meets the retina at `surface_mm`. Rows count optical path.
SHARED float scan_row(IN(ScanPlane) scan, float lateral_mm, float depth_mm, float surface_mm) {
  const float below_mm = depth_mm - surface_mm;
  const float path_mm = surface_mm + below_mm * (below_mm > 0.0f ? kRetinaIndex : scan.medium_index) / kVitreousIndex;
  return (path_mm + scan.offset_mm + (scan.tilt + scan.curvature_per_mm * lateral_mm) * lateral_mm) / scan.mm_per_row -
         0.5f;
}

END_SHARED
#endif
