// A scanline rasterizer. Its work is proportional to the covered area, and instruments cover little of an image.
// Samples are merged by integer maxima or sums, so the result does not depend on the order of the triangles.
//
// The includer defines the two functions that are declared here.
#include "layer_pass.glsl"
#include "mesh/mesh.glsl"

layout(local_size_x_id = 1) in;
layout(constant_id = 2) const int kLanesPerTriangle = 1;  // they take its scanlines in turn

// With one triangle for each workgroup, a single workgroup draws the whole view and needs no atomics.
const bool kIsSerial = gl_WorkGroupSize.x == uint(kLanesPerTriangle);

// Values that are interpolated linearly across the image.
#define Varyings mat2x4

Varyings shade_vertex(MeshInstance instance, PosedVertex vertex);
void write_sample(MeshInstance instance, int sample_index, Varyings varyings);

// In samples, with the centre of the first at 0. z is positive if the vertex is in front of the lens.
vec3 project_to_samples(Lens lens, vec3 position_mm) {
  const vec3 q = lens.camera_from_eye * (position_mm - lens.centre_mm);
  const float w = q.z + lens.xi * length(q);
  // A vertex beside or behind the lens lands far outside the image, in its own direction.
  const float min_w = 0.05 * length(q) + 1e-6;
  return vec3((lens.focal_px * q.xy / max(w, min_w) + lens.principal_px + 0.5) * float(kSamplesPerSide) - 0.5,
              w - min_w);
}

void sort_by_y(inout vec2 a, inout vec2 b) {
  const vec2 first = a.y <= b.y ? a : b;
  b = a.y <= b.y ? b : a;
  a = first;
}

void merge_by_maximum(int sample_index, uint word) {
  if (kIsSerial) {
    Words(pass.samples).at[sample_index] = max(Words(pass.samples).at[sample_index], word);
  } else {
    atomicMax(Words(pass.samples).at[sample_index], word);
  }
}

void draw_triangle(MeshInstance instance, uint triangle, Lens lens, vec4 bounds_px, bool flags_blocks) {
  const uvec3 corners = load_triangle(instance, triangle);
  PosedVertices vertices = PosedVertices(pass.meshes.vertices);
  vec3 p[3];
  UNROLL for (int i = 0; i < 3; ++i)
    p[i] = project_to_samples(lens, vertices.at[corners[i]].position_mm);
  const vec4 bounds = float(kSamplesPerSide) * clamp(bounds_px, vec4(0), vec4(pass.layer.size, pass.layer.size));
  const vec2 low = ceil(max(min(min(p[0].xy, p[1].xy), p[2].xy), bounds.xy));
  const vec2 high = ceil(min(max(max(p[0].xy, p[1].xy), p[2].xy), bounds.zw));
  const mat2 edges = mat2(p[1].xy - p[0].xy, p[2].xy - p[0].xy);
  if (!(all(lessThan(low, high)) && max(max(p[0].z, p[1].z), p[2].z) > 0.0 && abs(determinant(edges)) > 1e-6) ||
      is_hidden(pass.meshes, instance, corners))
    return;

  const Varyings origin = shade_vertex(instance, vertices.at[corners.x]);
  const Varyings to_second = shade_vertex(instance, vertices.at[corners.y]) - origin;
  const Varyings to_third = shade_vertex(instance, vertices.at[corners.z]) - origin;
  const mat2 barycentric_from_offset = inverse(edges);

  // From here on, y is the triangle's longer axis, so that spans are short and the lanes' loops are alike.
  const bool is_transposed = high.x - low.x > high.y - low.y;
#define ORIENT(v) (is_transposed ? (v).yx : (v).xy)
  vec2 top = ORIENT(p[0]);
  vec2 middle = ORIENT(p[1]);
  vec2 bottom = ORIENT(p[2]);
  sort_by_y(top, middle);
  sort_by_y(middle, bottom);
  sort_by_y(top, middle);
  const vec3 slopes = vec3(bottom.x - top.x, middle.x - top.x, bottom.x - middle.x) /
                      max(vec3(bottom.y - top.y, middle.y - top.y, bottom.y - middle.y), 1e-6);
  const ivec2 limits = kSamplesPerSide * pass.layer.size;
  const ivec2 first = max(floor_to_int(ORIENT(low)), 0);
  const ivec2 end = min(floor_to_int(ORIENT(high)), ORIENT(limits));
  for (int y = first.y + int(gl_GlobalInvocationID.x % uint(kLanesPerTriangle)); y < end.y; y += kLanesPerTriangle) {
    const float long_x = top.x + slopes.x * (float(y) - top.y);
    const float short_x =
        float(y) < middle.y ? top.x + slopes.y * (float(y) - top.y) : middle.x + slopes.z * (float(y) - middle.y);
    const ivec2 span = clamp(-floor_to_int(-vec2(min(long_x, short_x), max(long_x, short_x))), first.x, end.x);
    for (int x = span.x; x < span.y; ++x) {
      const ivec2 position = ORIENT(ivec2(x, y));
      const vec2 weights = clamp(barycentric_from_offset * (vec2(position) - p[0].xy), 0.0, 1.0);
      write_sample(instance, get_sample_index(position), origin + weights.x * to_second + weights.y * to_third);
      if (flags_blocks)
        Words(pass.block_flags).at[get_block_index(position >> findMSB(kBlockSide * kSamplesPerSide))] = 1u;
    }
  }
}

// Draws within `bounds_px`: the first pixel, then the one past the last.
void draw_instance(uint instance_index, Lens lens, vec4 bounds_px, bool flags_blocks) {
  const MeshInstance instance = get_instance(pass.meshes, gl_WorkGroupID.z, instance_index);
  if (!kIsSerial) {
    const uint triangle = gl_GlobalInvocationID.x / uint(kLanesPerTriangle);
    if (triangle < instance.triangle_count) draw_triangle(instance, triangle, lens, bounds_px, flags_blocks);
    return;
  }
  if (instance.triangle_count == 0u) return;
  // The test is at the end, because lavapipe runs the rest of an iteration's uniform loads after all lanes have left.
  uint triangle = 0u;
  do {
    draw_triangle(instance, triangle, lens, bounds_px, flags_blocks);
    memoryBarrierBuffer();
    barrier();
  } while (++triangle < instance.triangle_count);
}

// The lit field, and as much around it as blurs into it.
vec4 get_field_bounds_px() {
  const float radius_px = view.aperture_px * (1.0 + view.aperture_softness) + 0.5 * view.max_blur_px;
  return vec4(view.lens.principal_px - radius_px, view.lens.principal_px + radius_px + 1.0);
}

vec3 get_direction_to_camera(PosedVertex vertex) { return normalize(view.lens.centre_mm - vertex.position_mm); }

// Meshes may be wound either way, and a flap has two sides.
vec3 get_facing_normal(PosedVertex vertex) {
  const vec3 normal = get_unit_normal(vertex);
  return faceforward(normal, -get_direction_to_camera(vertex), normal);
}
