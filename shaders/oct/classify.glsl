// The mask class at one depth of an A-scan.

// A thin structure keeps at least the row nearest to it.
bool touches(Interval interval, float row) { return abs(row - interval.x) <= max(interval.y, 0.5); }

// Masks show geometry, also where the tool's shadow hides it.
uint classify_row(AScan a, float row) {
  if (scan.sees_eye <= 0.0) return kClassBackground;
  uint mask_class = touches(a.hyaloid, row) ? kClassHyaloid : kClassBackground;
  UNROLL for (int k = 0; k < kLayers; ++k) {
    if (row >= a.top_row[k]) mask_class = a.disc > 0.5 ? kClassDisc : kClassFirstLayer + uint(k);
  }
  if (row > a.top_row[kSclera] + 0.7 * tissue_rows_per_mm()) mask_class = kClassBackground;
  if (abs(row - a.cyst[0].x) < a.cyst[0].y || abs(row - a.cyst[1].x) < a.cyst[1].y) mask_class = kClassCyst;
  if (!a.bleeds && a.vessel.y > 0.0125 * tissue_rows_per_mm() && touches(a.vessel, row)) mask_class = kClassVessel;
  if (touches(a.membrane, row)) mask_class = kClassMembrane;
  UNROLL for (int i = 0; i < kFlapCrossings; ++i) {
    if (touches(a.flap[i], row)) mask_class = kClassMembrane;
  }
  if (a.tool_cover > 0.0 && row >= a.tool_top.x - a.tool_top.y - 0.5 && row <= a.tool_bottom_row + 0.5)
    mask_class = a.tool_class;
  const float folded = -1.0 - row;
  const bool is_mirror_image = touches(a.tool_top, folded) || folded > a.top_row[0] && folded < a.top_row[kSclera];
  return mask_class == kClassBackground && is_mirror_image ? kClassMirror : mask_class;
}
