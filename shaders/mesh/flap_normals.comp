// Adds the area-weighted normal of each of the flap's triangles to its vertices. The z of a workgroup is its frame.
#version 460
#include "mesh.glsl"

layout(local_size_x = kMeshGroupSize) in;
layout(push_constant, scalar) uniform Constants { PosedMeshes meshes; };

void main() {
  const MeshInstance flap = get_instance(meshes, gl_WorkGroupID.z, kFlapInstance);
  if (gl_GlobalInvocationID.x >= flap.triangle_count) return;
  const uvec3 corners = load_triangle(flap, gl_GlobalInvocationID.x);
  PosedVertices vertices = PosedVertices(meshes.vertices);
  const vec3 first_mm = vertices.at[corners.x].position_mm;
  const vec3 area = cross(vertices.at[corners.y].position_mm - first_mm, vertices.at[corners.z].position_mm - first_mm);
  const ivec3 normal = round_to_int(vec4(clamp(area, -15.0, 15.0) * kNormalScale, 0)).xyz;
  UNROLL for (int i = 0; i < 9; ++i)
    atomicAdd(vertices.at[corners[i / 3]].normal[i % 3], normal[i % 3]);
}
