// The meshes of each frame. They are posed once, then drawn by the microscope and cut by the OCT.
#ifndef VITREO_SHARED_MESH_JOB_H
#define VITREO_SHARED_MESH_JOB_H

#include "mask_classes.h"
#include "pyramid.h"
#include "tool_pose.h"

BEGIN_SHARED

// Each frame has these instances in this order. An absent one has no vertices or triangles.
const uint kToolInstances = 2u;
const uint kFlapInstance = kToolInstances;
const uint kInstancesPerFrame = kToolInstances + 1u;

const uint kMeshGroupSize = 64u;

struct MeshInstance {
  Address vertices;   // ToolModel::Vertex or Flap::Vertex
  Address triangles;  // three indices each, of 32 bits for a tool and 16 for the flap
  uint vertex_count;
  uint triangle_count;
  uint first_posed_vertex;
  uint mask_class;

  // For tools only.
  ToolPose pose;
  vec2 visible_range_mm;   // along the shaft; the wall of the eye hides the rest
  float retina_radius_mm;  // a vertex further from the eye's centre is dimmed by tissue
};
ASSERT_WORDS(MeshInstance, 26)

/// In the eye frame.
struct PosedVertex {
  vec3 position_mm;
  ivec3 normal;     // fixed point and not normalized, so that atomic sums do not depend on their order
  vec2 attributes;  // a tool's visibility and distance from the tip, or the flap's amounts of tissue and dye
};
ASSERT_WORDS(PosedVertex, 8)

struct PosedMeshes {
  Address instances;
  Address vertices;
};

END_SHARED
#endif
