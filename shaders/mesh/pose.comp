// Puts each vertex into the eye frame. The y of a workgroup is its instance, and z its frame.
#version 460
#include "mesh.glsl"

layout(local_size_x = kMeshGroupSize) in;
layout(push_constant, scalar) uniform Constants { PosedMeshes meshes; };

struct ToolVertex {
  vec3 position_mm;
  vec3 normal;
  float jaw;
};
DECLARE_ARRAY(ToolVertices, readonly, ToolVertex, 4);

PosedVertex pose_tool(MeshInstance tool, uint index) {
  const ToolVertex vertex = ToolVertices(tool.vertices).at[index];
  const float along_mm = tool.pose.scale * vertex.position_mm.z;
  const vec3 position_mm =
      pose_tool_vertex(tool.pose, vertex.position_mm, vertex.jaw) +
      tool.pose.eye_from_tool[2] * (clamp(along_mm, tool.visible_range_mm.x, tool.visible_range_mm.y) - along_mm);
  const float visibility = length(position_mm) > tool.retina_radius_mm ? 0.4 : 1.0;
  return PosedVertex(position_mm, round_to_int(vec4(tool.pose.eye_from_tool * vertex.normal * kNormalScale, 0)).xyz,
                     vec2(visibility, along_mm));
}

// A Flap::Vertex is three 16-bit coordinates in micrometres, a byte of stain, and a byte that is 0 for the ERM.
PosedVertex unpack_flap_vertex(MeshInstance flap, uint index) {
  const ivec2 words = ivec2(ConstWords(flap.vertices).at[2u * index], ConstWords(flap.vertices).at[2u * index + 1u]);
  const ivec3 position_um = ivec3(words.x << 16, words.x, words.y << 16) >> 16;
  const float tissue = words.y >> 24 == 0 ? 0.08 : 0.035;
  return PosedVertex(vec3(position_um) / 1000.0, ivec3(0), vec2(tissue, 0.19 * float(words.y >> 16 & 255) / 255.0));
}

void main() {
  const MeshInstance instance = get_instance(meshes, gl_WorkGroupID.z, gl_WorkGroupID.y);
  const uint index = gl_GlobalInvocationID.x;
  if (index >= instance.vertex_count) return;
  PosedVertices(meshes.vertices).at[instance.first_posed_vertex + index] =
      is_flap(instance) ? unpack_flap_vertex(instance, index) : pose_tool(instance, index);
}
