// Paints segments into one channel of the vessel map. Channels are painted from the first to the last, so that a
// maximum of whole texels is the maximum of the present channel.
#version 460
#include "maps.glsl"

layout(local_size_x = kLanesPerSegment, local_size_y = 8) in;
layout(push_constant, scalar) uniform Constants { PaintPass pass; };
DECLARE_ARRAY(Segments, readonly, VesselSegment, 4);

vec2 get_texel_centre_mm(ivec2 texel) {
  const vec2 uv = (vec2(texel) + 0.5) / vec2(pass.maps.fundus.size);
  return pass.channel == kConjunctivaChannel ? (2.0 * uv - 1.0) * kFrontReachMm : chart_from_map(uv);
}

// The first texel whose centre is not below `point_mm`.
ivec2 find_texel(vec2 point_mm) {
  const vec2 uv = pass.channel == kConjunctivaChannel ? 0.5 + 0.5 * point_mm / kFrontReachMm : map_from_chart(point_mm);
  return clamp(ivec2(ceil(uv * vec2(pass.maps.fundus.size) - 0.5)), ivec2(0), pass.maps.fundus.size - 1);
}

void main() {
  if (gl_GlobalInvocationID.y >= pass.segment_count) return;
  const VesselSegment segment = Segments(pass.segments).at[gl_GlobalInvocationID.y];
  // A vessel thinner than a texel is spread out and made fainter, so that it holds the same blood.
  const ivec2 outermost = max(find_texel(vec2(max(abs(segment.start_mm.x), abs(segment.start_mm.y)))), 1);
  const float texel_mm = get_texel_centre_mm(outermost).x - get_texel_centre_mm(outermost - 1).x;
  const float radius_mm = length(vec2(segment.radius_mm, 0.75 * texel_mm));
  const float grey_per_mm = square(segment.radius_mm / radius_mm) * 2.0 * 255.0 / kBloodScaleMm;
  const ivec2 first = find_texel(min(segment.start_mm, segment.end_mm) - radius_mm);
  const ivec2 end = find_texel(max(segment.start_mm, segment.end_mm) + radius_mm);
  const vec2 axis_mm = segment.end_mm - segment.start_mm;
  const vec2 fraction_per_mm = axis_mm / (dot(axis_mm, axis_mm) + 1e-9);
  const uint shift = 8u * pass.channel;
  Words texels = Words(pass.maps.vessels);
  for (int y = first.y + int(gl_LocalInvocationID.x); y < end.y; y += int(kLanesPerSegment)) {
    for (int x = first.x; x < end.x; ++x) {
      const vec2 offset_mm = get_texel_centre_mm(ivec2(x, y)) - segment.start_mm;
      const vec2 to_axis_mm = offset_mm - axis_mm * saturate(dot(offset_mm, fraction_per_mm));
      const float half_chord_squared = square(radius_mm) - dot(to_axis_mm, to_axis_mm);
      if (half_chord_squared <= 0.0) continue;
      const int index = y * pass.maps.fundus.size.x + x;
      const uint grey = round_to_bytes(vec4(grey_per_mm * sqrt(half_chord_squared))).x;
      atomicMax(texels.at[index], texels.at[index] & (1u << shift) - 1u | grey << shift);
    }
  }
}
