// One beam's way through the eye, with every depth as a row of the image.

// A range of rows: its middle, and half its length.
#define Interval vec2

struct AScan {
  float top_row[kLayers];
  float backscatter_step[kLayers];  // what each boundary adds to the value above it
  float attenuation_step[kLayers];  // likewise, for the way in and out, for each row
  float disc;
  Interval membrane;
  float membrane_backscatter;
  float surface_backscatter;
  float limiting_membrane_backscatter;
  Interval hyaloid;
  Interval flap[kFlapCrossings];
  Interval floater;
  Interval vessel;  // or bleed
  bool bleeds;
  Interval cyst[2];
  Interval lumen[4];
  Interval tool_top;
  float tool_bottom_row;
  float tool_cover;
  float streak;
  uint tool_class;
  vec2 chart_mm;
  vec2 grain_mm;  // the place along and across the scan, for the grain of the tissue
};

const Interval kNowhere = Interval(1e6, 0);

// Rows for each millimetre of tissue.
float tissue_rows_per_mm() { return kRetinaIndex / (kVitreousIndex * scan.plane.mm_per_row); }

// Blobs that fill the share `fill` of a layer between two rows, where `field` is high.
Interval blob_between(float top_row, float bottom_row, float place, float fill, float field) {
  const float half_rows = 0.5 * (bottom_row - top_row) * fill * sqrt(saturate(field));
  return half_rows > 0.0 ? Interval(mix(top_row, bottom_row, place), half_rows) : kNowhere;
}

void add_layers(inout AScan a, Profile profile, float mirroring) {
  const vec2 p = a.chart_mm;
  const uint seed = scan.eye.seed;
  const float patchy = noise(4.0 * p, seed + 70u);
  const float fibres = noise(14.0 * p, seed + 71u);
  const float jumbled = scan.eye.disruption * 0.7 * bell(length(p) / 1.3);
  // The floor of a deep cup is the lamina cribrosa, which is as bright as sclera.
  const float nerve =
      0.7 * scan.backscatter[kNerveFibre] + 3.0 * scan.backscatter[kSclera] * saturate(-4.0 * profile.top_mm[0]);
  float backscatter_above = scan.vitreous;
  float attenuation_above = 0.0;
  UNROLL for (int k = 0; k < kLayers; ++k) {
    float backscatter = scan.backscatter[k];
    float attenuation = scan.attenuation_per_mm[k];
    if (k == kNerveFibre) backscatter *= mirroring * exp(0.45 * fibres);
    if (k == kPigmentEpithelium) backscatter *= exp(0.2 * patchy + 0.3 * fibres);
    if (k == kEllipsoid) backscatter *= sqrt(mirroring) * exp(-0.3 * patchy - 2.0 * jumbled);
    if (k > kNerveFibre && k <= kOuterNuclear) {
      backscatter = mix(backscatter, scan.backscatter[kGanglion], jumbled) *
                    exp((k % 2 == 0 ? 0.22 : -0.22) * (patchy + 0.5 * fibres));
    }
    // Melanin both scatters and absorbs.
    if (k == kPigmentEpithelium || k == kChoroid)
      attenuation *= mix(0.6, 1.4, scan.eye.pigmentation) * exp(0.12 * patchy + 0.08 * fibres);
    backscatter = mix(backscatter, nerve * exp(0.5 * fibres + 0.7 * patchy), profile.disc);
    attenuation =
        mix(attenuation, 1.3 * scan.attenuation_per_mm[kNerveFibre], profile.disc) * 2.0 / tissue_rows_per_mm();
    a.backscatter_step[k] = backscatter - backscatter_above;
    a.attenuation_step[k] = attenuation - attenuation_above;
    backscatter_above = backscatter;
    attenuation_above = attenuation;
  }
  a.surface_backscatter = scan.inner_surface * square(mirroring) * exp(patchy);
  a.limiting_membrane_backscatter = scan.limiting_membrane * (1.0 - profile.disc) * (1.0 - jumbled);
}

vec4 blood_at(vec2 chart_mm) { return sample_blood_mm(scan.maps, map_from_chart(chart_mm)); }

void add_cavities(inout AScan a, float bleed_mm) {
  const vec2 p = a.chart_mm;
  const uint seed = scan.eye.seed;
  const vec4 blood_mm = blood_at(p);
  a.bleeds = bleed_mm > max(blood_mm.r, blood_mm.g);
  const float half_rows = 0.5 * max(max(blood_mm.r, blood_mm.g), bleed_mm) * tissue_rows_per_mm();
  a.vessel = Interval(
      max(min(a.top_row[kGanglion], a.top_row[0] + 0.07 * tissue_rows_per_mm()), a.top_row[0] + half_rows), half_rows);

  const float top = a.top_row[kChoroid];
  const float bottom = mix(a.top_row[kSclera], top, a.disc);
  // Light that has scattered on its way down widens the large lumens.
  const vec2 beside_mm = 0.05 * scan.plane.lateral.xy;
  const float haller_mm = (blood_mm.b + blood_at(p + beside_mm).b + blood_at(p - beside_mm).b) / 3.0;
  const float sway = noise(3.1 * p, seed + 72u);
  a.lumen[0] = blob_between(top, bottom, 0.66 + 0.2 * sway, 0.7, square(haller_mm / 0.16));
  a.lumen[1] = blob_between(top, bottom, 0.5 - 0.3 * sway, 0.55, 2.2 * noise(3.0 * p, seed + 73u));
  a.lumen[2] = blob_between(top, bottom, 0.32 + 0.2 * sway, 0.33, 2.5 * noise(6.0 * p + 0.4, seed + 74u));
  a.lumen[3] = blob_between(top, bottom, 0.2 - 0.1 * sway, 0.2, 2.5 * noise(10.0 * p + 0.7, seed + 75u) - 0.2);

  const float swollen = scan.eye.cysts * bell(length(p - 0.35 * scan.eye.contraction_centre_mm) / 1.3);
  a.cyst[0] = blob_between(a.top_row[kInnerNuclear], a.top_row[kOuterPlexiform], 0.5 + 0.2 * sway, 0.85,
                           min(6.0 * swollen, 1.0) * (2.5 * noise(9.0 * p, seed + 76u) + 1.8 * swollen) - 1.0);
  a.cyst[1] = blob_between(a.top_row[kOuterNuclear], a.top_row[kInnerSegments], 0.3, 0.6,
                           min(4.0 * swollen, 1.0) * (2.5 * noise(6.0 * p, seed + 77u) + 2.0 * swollen) - 1.5);
}

AScan trace_a_scan(uint column, BeamHits hits) {
  const ScanPlane plane = scan.plane;
  const float lateral_mm = scan_lateral_mm(plane, float(column));
  const vec3 origin_mm = plane.origin_mm + lateral_mm * plane.lateral;
  const float surface_mm = surface_distance_mm(scan.eye, scan.deformation, origin_mm, plane.beam, false);
  const vec3 point_mm = origin_mm + surface_mm * plane.beam;
  const vec3 outwards = normalize(point_mm);

  AScan a;
  a.chart_mm = chart_from_eye(scan.eye.radius_mm, point_mm);
  const Profile profile = profile_at(scan.eye, scan.deformation, a.chart_mm);
  a.disc = profile.disc;
  // The eye moves while the beam sweeps; the labels hold for the instant of the middle beam.
  const float moved_rows =
      2.5 * scan.motion_mm / plane.mm_per_row * wander(2.0 * lateral_mm, scan.motion_seed) * min(abs(lateral_mm), 1.0);
  const float obliquity = 1.0 / max(dot(outwards, plane.beam), 0.3);
#define ROW_AT_DEPTH(depth_mm) (scan_row(plane, lateral_mm, depth_mm, surface_mm) + moved_rows)
#define ROW_AT_HEIGHT(height_mm) ROW_AT_DEPTH(surface_mm + (profile.top_mm[0] - (height_mm)) * obliquity)
#define INTERVAL(near, far) Interval(0.5 * (near + far), 0.5 * (far - near))
  UNROLL for (int k = 0; k < kLayers; ++k)
    a.top_row[k] = ROW_AT_HEIGHT(profile.top_mm[k]);

  // The plexiform layers reach into the nuclear ones, so their borders are ragged.
  const float ragged_rows =
      tissue_rows_per_mm() * min(0.009, 0.25 * (profile.top_mm[kInnerNuclear] - profile.top_mm[kOuterPlexiform]));
  const vec2 ragged =
      vec2(noise(23.0 * a.chart_mm, scan.eye.seed + 80u), noise(17.0 * a.chart_mm + 0.5, scan.eye.seed + 81u));
  a.top_row[kInnerNuclear] += 0.6 * ragged_rows * ragged.y;
  a.top_row[kOuterPlexiform] += ragged_rows * ragged.x;
  a.top_row[kOuterNuclear] += ragged_rows * (ragged.x + ragged.y);
  a.grain_mm = vec2(dot(point_mm, plane.lateral), dot(point_mm, cross(plane.beam, plane.lateral)));

  // Smooth tissue returns most light where the beam meets it squarely.
  const float slope = plane.tilt + 2.0 * plane.curvature_per_mm * lateral_mm - dot(outwards, plane.lateral) * obliquity;
  const float mirroring = 0.4 + 0.8 * bell(slope / 0.3);
  add_layers(a, profile, mirroring);
  add_cavities(a, hits.bleed_mm);

  const float attached = sample_sheets(scan.sheet_map, a.chart_mm).x;
  const bool has_membrane = attached > 0.5 && profile.membrane_mm > 0.0;
  a.membrane = has_membrane ? INTERVAL(ROW_AT_HEIGHT(profile.membrane_top_mm),
                                       ROW_AT_HEIGHT(profile.membrane_top_mm - profile.membrane_mm))
                            : kNowhere;
  a.membrane_backscatter = scan.membrane * mirroring / (1.0 + square(profile.membrane_mm / 0.09)) *
                           exp(0.9 * noise(2.0 * a.chart_mm, scan.eye.seed + 78u) + 0.8 * ragged.y);

  // The hyaloid parts from the retina around the fovea first, and holds longest at the disc.
  const float parted = smoothstep(1.0, 3.0, disc_radii_from(scan.eye, a.chart_mm)) *
                       (1.0 + 0.5 * noise(0.35 * a.chart_mm + 0.3, scan.eye.seed + 79u)) *
                       (1.0 - bell(length(a.chart_mm) / 1.2) * saturate(1.3 - scan.eye.hyaloid_mm / 0.3));
  const float hyaloid_mm =
      max(profile.membrane_top_mm, 0.27 * scan.eye.thickness_scale * min(parted, 1.0) + scan.eye.hyaloid_mm * parted);
  a.hyaloid =
      scan.hyaloid > 0.0
          ? Interval(ROW_AT_HEIGHT(hyaloid_mm),
                     0.004 * tissue_rows_per_mm() * saturate(0.5 + 1.6 * noise(0.6 * a.chart_mm, scan.eye.seed + 82u)))
          : kNowhere;

  UNROLL for (int i = 0; i < kFlapCrossings; ++i) {
    a.flap[i] = INTERVAL(ROW_AT_DEPTH(hits.flap_mm[i].x - 0.007), ROW_AT_DEPTH(hits.flap_mm[i].y + 0.007));
  }
  a.floater = INTERVAL(ROW_AT_DEPTH(hits.floater_mm.x), ROW_AT_DEPTH(hits.floater_mm.y));
  a.tool_top = INTERVAL(ROW_AT_DEPTH(hits.tool_top_mm.x), ROW_AT_DEPTH(hits.tool_top_mm.y + 0.012));
  a.tool_bottom_row = ROW_AT_DEPTH(hits.tool_bottom_mm);
  a.tool_cover = hits.tool_cover;
  a.tool_class = hits.tool_class;
  // Metal that happens to face the beam overloads the detector, which smears the whole column.
  const float draw = 0.5 + 0.5 * signed_pair(hash(column + scan.noise_seed)).x;
  a.streak = 25.0 * scan.saturation * hits.tool_cover * smoothstep(0.42, 0.8, hits.tool_facing) * pow(draw, 10.0);
  return a;
}
