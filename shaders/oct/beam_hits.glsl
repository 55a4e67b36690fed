// What one beam meets above the retina, as distances along it.
DECLARE_ARRAY(SphereSections, restrict readonly, SphereSection, 4);

const int kFlapCrossings = 3;
const float kNoHitMm = 1e3;

struct BeamHits {
  vec2 tool_top_mm;  // the nearest and furthest points of the top surface within the beam
  float tool_bottom_mm;
  float tool_cover;   // the fraction of the beam that is blocked
  float tool_facing;  // cosine between the beam and that surface's normal
  uint tool_class;
  vec2 flap_mm[kFlapCrossings];  // nearest and furthest points of each crossing
  vec2 floater_mm;
  float bleed_mm;  // thickness of blood
};

void take_tool_hits(int column, inout BeamHits hits) {
  uint nearest_top = 0u;
  uint furthest_top = ~0u;
  uint furthest_bottom = 0u;
  int blocked_count = 0;
  UNROLL for (int word = 0; word < kRayWords; word += 2) {
    const uint top = take_word(pass.hits, get_hit_index(column, word));
    nearest_top = max(nearest_top, top);
    furthest_top = min(furthest_top, top == 0u ? ~0u : top);
    furthest_bottom = max(furthest_bottom, take_word(pass.hits, get_hit_index(column, word + 1)));
    blocked_count += int(top != 0u);
  }
  // A beam that grazes an edge sees two surfaces, not one that joins them.
  const float top_mm = -decode_distance_mm(nearest_top);
  const float max_top_mm = top_mm + 3.0 * (scan.plane.mm_per_column + scan.spot_mm);
  hits.tool_top_mm =
      blocked_count > 0 ? vec2(top_mm, min(-decode_distance_mm(furthest_top), max_top_mm)) : vec2(kNoHitMm);
  hits.tool_bottom_mm = blocked_count > 0 ? decode_distance_mm(furthest_bottom) : -kNoHitMm;
  hits.tool_cover = min(float(blocked_count) * (1.00001 / float(kRaysPerSide * kRaysPerSide)), 1.0);
  hits.tool_facing = float(nearest_top >> 4u & 255u) / 255.0;
  hits.tool_class = nearest_top & 15u;
}

// Keeps the nearest crossings, and joins those that touch. The words are sorted from near to far.
void take_flap_hits(int column, inout BeamHits hits) {
  UNROLL for (int i = 0; i < kFlapCrossings; ++i)
    hits.flap_mm[i] = vec2(kNoHitMm);
  int crossing = -1;
  vec2 span_mm = vec2(-kNoHitMm);
  for (int slot = 0; slot < kFlapWords; ++slot) {
    const uint word = take_word(pass.hits, get_hit_index(column, kRayWords + slot));
    if (word == 0u) break;
    const vec2 next_mm = -decode_distance_mm(word) + vec2(0, float(word & 4095u) / kFlapLengthUnitsPerMm);
    const bool touches_last = next_mm.x <= span_mm.y + 0.005;
    crossing += int(!touches_last);
    span_mm = touches_last ? vec2(span_mm.x, max(span_mm.y, next_mm.y)) : next_mm;
    UNROLL for (int i = 0; i < kFlapCrossings; ++i)
      hits.flap_mm[i] = i == crossing ? span_mm : hits.flap_mm[i];
  }
}

// Reads the column's hit words, and zeroes them.
BeamHits take_beam_hits(int column) {
  BeamHits hits;
  take_tool_hits(column, hits);
  take_flap_hits(column, hits);
  hits.floater_mm = vec2(kNoHitMm);
  hits.bleed_mm = 0.0;
  for (uint i = 0u; i < scan.sphere_count; ++i) {
    const SphereSection sphere = SphereSections(scan.spheres).at[i];
    const float half_chord_squared = square(sphere.radius_columns) - square(float(column) - sphere.centre_column);
    if (half_chord_squared < 0.0) continue;
    const float half_chord_mm = scan.plane.mm_per_column * sqrt(half_chord_squared);
    // Blood spreads along the nerve fibres, so a bleed is far flatter than it is wide.
    if (sphere.is_bleed != 0u) {
      hits.bleed_mm = max(hits.bleed_mm, 0.5 * half_chord_mm);
    } else {
      hits.floater_mm = sphere.depth_mm + vec2(-half_chord_mm, half_chord_mm);
    }
  }
  return hits;
}
