// How an instrument's vertices move with its tip, shaft and jaws.
#ifndef VITREO_SHARED_TOOL_POSE_H
#define VITREO_SHARED_TOOL_POSE_H

#include "portable.h"

BEGIN_SHARED

struct ToolPose {
  mat3 eye_from_tool;
  vec3 tip_mm;
  float scale;
  float half_gap_mm;
  float hinge_mm;
};

/// `jaw` is 1 on jaw a, -1 on jaw b and 0 elsewhere. The result is in the eye frame.
SHARED vec3 pose_tool_vertex(IN(ToolPose) pose, vec3 position_mm, float jaw) {
  vec3 in_tool_mm = pose.scale * position_mm;
  // The jaws spring apart as their sleeve draws back, so their tips stay level with the tool's.
  if (jaw != 0.0f) in_tool_mm.x += jaw * pose.half_gap_mm * saturate(1.0f - position_mm.z / pose.hinge_mm);
  return pose.tip_mm + pose.eye_from_tool * in_tool_mm;
}

END_SHARED
#endif
