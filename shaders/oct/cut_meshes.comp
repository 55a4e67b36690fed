// Cuts each triangle with the scan's plane, which is as thick as the beam, and records what each column meets. The y of
// a workgroup is its instance.
#version 460
#include "mesh/mesh.glsl"
#include "oct_pass.glsl"

layout(local_size_x = kMeshGroupSize) in;

// A line segment in a plane parallel to the scan. Its ends are (column, distance along the beam).
struct Cut {
  vec2 left;
  vec2 right;
};

// `corners` are (column, distance along the beam, distance from the plane). False if the triangle does not cross.
bool cut_triangle(mat3 corners, float offset_mm, out Cut cut) {
  const bvec3 beyond = greaterThan(vec3(corners[0].z, corners[1].z, corners[2].z), vec3(offset_mm));
  if (all(beyond) || !any(beyond)) return false;
  // Rotate the corner that is alone on its side to the front.
  if (beyond.x == beyond.z) corners = mat3(corners[1], corners[2], corners[0]);
  if (beyond.x == beyond.y) corners = mat3(corners[2], corners[0], corners[1]);
  const vec2 a = mix(corners[0].xy, corners[1].xy, (offset_mm - corners[0].z) / (corners[1].z - corners[0].z));
  const vec2 b = mix(corners[0].xy, corners[2].xy, (offset_mm - corners[0].z) / (corners[2].z - corners[0].z));
  cut = a.x < b.x ? Cut(a, b) : Cut(b, a);
  return a.x != b.x;
}

float interpolate_depth_mm(Cut cut, float column) {
  return mix(cut.left.y, cut.right.y, saturate((column - cut.left.x) / (cut.right.x - cut.left.x)));
}

// The integers from `range.x` to `range.y` that lie in [0, count), as the first and the one past the last.
ivec2 get_indices_in_range(vec2 range, int count) {
  return clamp(ivec2(ceil(max(range.x, 0.0)), floor(min(range.y, float(count))) + 1.0), 0, count);
}

void record_tool(Cut cut, int ray_row, uint facing_and_class) {
  const vec2 range = (vec2(cut.left.x, cut.right.x) + 0.5) * float(kRaysPerSide) - 0.5;
  const ivec2 rays = get_indices_in_range(range, kRaysPerSide * pass.size.x);
  for (int ray = rays.x; ray < rays.y; ++ray) {
    const float position = (float(ray) + 0.5) / float(kRaysPerSide);
    const int column = floor_to_int(position);
    const float depth_mm = interpolate_depth_mm(cut, position - 0.5);
    const int word = 2 * (ray_row * kRaysPerSide + ray - kRaysPerSide * column);
    atomicMax(Words(pass.hits).at[get_hit_index(column, word)], encode_distance(-depth_mm) | facing_and_class);
    // Only masks show what lies under the top surface.
    if (!is_null(pass.mask_output))
      atomicMax(Words(pass.hits).at[get_hit_index(column, word + 1)], encode_distance(depth_mm));
  }
}

void record_flap(Cut cut) {
  const ivec2 columns = get_indices_in_range(vec2(cut.left.x - 0.5, cut.right.x + 0.5), pass.size.x);
  for (int column = columns.x; column < columns.y; ++column) {
    const vec2 ends_mm =
        vec2(interpolate_depth_mm(cut, float(column) - 0.5), interpolate_depth_mm(cut, float(column) + 0.5));
    uint word = encode_distance(-min(ends_mm.x, ends_mm.y)) |
                uint(min(abs(ends_mm.x - ends_mm.y) * kFlapLengthUnitsPerMm + 0.5, 4095.0));
    // An insertion sort in which each slot passes on the lesser word, so that the order of arrival does not matter.
    for (int slot = 0; slot < kFlapWords && word != 0u; ++slot)
      word = min(word, atomicMax(Words(pass.hits).at[get_hit_index(column, kRayWords + slot)], word));
  }
}

void main() {
  const MeshInstance instance = get_instance(pass.meshes, scan.frame_index, gl_WorkGroupID.y);
  if (gl_GlobalInvocationID.x >= instance.triangle_count) return;
  const uvec3 indices = load_triangle(instance, gl_GlobalInvocationID.x);
  PosedVertices vertices = PosedVertices(pass.meshes.vertices);
  const ScanPlane plane = scan.plane;
  mat3 corners;
  UNROLL for (int i = 0; i < 3; ++i) {
    const vec3 position_mm = vertices.at[indices[i]].position_mm;
    corners[i] = vec3(scan_column(plane, position_mm), dot(position_mm - plane.origin_mm, plane.beam),
                      dot(position_mm - plane.origin_mm, cross(plane.beam, plane.lateral)));
  }
  Cut cut;
  if (is_flap(instance)) {
    if (cut_triangle(corners, 0.0, cut)) record_flap(cut);
    return;
  }
  for (int ray_row = 0; ray_row < kRaysPerSide; ++ray_row) {
    if (!cut_triangle(corners, 0.5 * float(ray_row - 1) * scan.spot_mm, cut) ||
        is_hidden(pass.meshes, instance, indices))
      continue;
    const vec3 normal =
        vec3(vertices.at[indices.x].normal + vertices.at[indices.y].normal + vertices.at[indices.z].normal);
    const float facing = abs(dot(normal, plane.beam)) / (length(normal) + 1e-6);
    record_tool(cut, ray_row, round_to_bytes(vec4(255.0 * facing)).x << 4u | instance.mask_class);
  }
}
