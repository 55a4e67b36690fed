// Reads mesh instances and their posed triangles.
#include "common/memory.glsl"
#include "shared/mesh_job.h"

DECLARE_ARRAY(MeshInstances, restrict readonly, MeshInstance, 4);
DECLARE_ARRAY(PosedVertices, , PosedVertex, 4);

const float kNormalScale = 262144.0;

MeshInstance get_instance(PosedMeshes meshes, uint frame, uint instance) {
  return MeshInstances(meshes.instances).at[frame * kInstancesPerFrame + instance];
}

bool is_flap(MeshInstance instance) { return instance.mask_class == kClassMembrane; }

// Indices into the posed vertices.
uvec3 load_triangle(MeshInstance instance, uint triangle) {
  ConstWords words = ConstWords(instance.triangles);
  const uvec3 slots = 3u * triangle + uvec3(0, 1, 2);
  const uvec3 at = is_flap(instance) ? slots / 2u : slots;
  const uvec3 loaded = uvec3(words.at[at.x], words.at[at.y], words.at[at.z]);
  return instance.first_posed_vertex + (is_flap(instance) ? loaded >> 16u * (slots & 1u) & 0xffffu : loaded);
}

vec3 get_unit_normal(PosedVertex vertex) { return vec3(vertex.normal) / (length(vec3(vertex.normal)) + 1e-6); }

// Whether the wall of the eye hides the whole triangle. Its vertices have then been moved to one end of the range.
bool is_hidden(PosedMeshes meshes, MeshInstance instance, uvec3 corners) {
  if (is_flap(instance)) return false;
  PosedVertices vertices = PosedVertices(meshes.vertices);
  const vec3 along_mm = vec3(vertices.at[corners.x].attributes.y, vertices.at[corners.y].attributes.y,
                             vertices.at[corners.z].attributes.y);
  return all(lessThanEqual(along_mm, vec3(instance.visible_range_mm.x))) ||
         all(greaterThanEqual(along_mm, vec3(instance.visible_range_mm.y)));
}
