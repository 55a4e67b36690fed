// The mean intensity down an A-scan, four rows at a time. Most rows lie above the retina or deep in the sclera, where
// it has a closed form, so each structure is evaluated only in the rows that it reaches.

// A boundary is blurred over this many rows, by the point-spread function or by the rows themselves.
float get_edge_rows() { return max(1.0, 1.6 * scan.resolution_mm * tissue_rows_per_mm()); }

// The intensity's terms below a row from which no boundary follows: backscatter, and attenuation as a line in the row.
struct UniformTail {
  float first_row;
  float backscatter;
  float loss_at_row_0;
  float loss_per_row;
};

struct EchoRanges {
  vec2 thin_rows;         // the first and last rows of the tool's top, flaps, floaters and membranes
  UniformTail below_rpe;  // of the retina's layers alone
  UniformTail in_sclera;  // of everything
};

float get_blood_loss_per_row() { return 2.0 * scan.blood_attenuation_per_mm / tissue_rows_per_mm(); }

// Absent intervals lie far below the image.
vec2 extend_range(vec2 rows, Interval interval) {
  return interval.x > 2e4 ? rows : vec2(min(rows.x, interval.x - interval.y), max(rows.y, interval.x + interval.y));
}

EchoRanges find_echo_ranges(AScan a) {
  EchoRanges ranges;
  vec2 thin_rows = extend_range(extend_range(vec2(1e6, -1e6), a.floater), a.tool_top);
  thin_rows = extend_range(extend_range(thin_rows, a.hyaloid), a.membrane);
  UNROLL for (int i = 0; i < kFlapCrossings; ++i)
    thin_rows = extend_range(thin_rows, a.flap[i]);
  ranges.thin_rows = thin_rows + vec2(-1, 1) * get_edge_rows();

  vec2 cavity_rows =
      extend_range(extend_range(extend_range(vec2(0, a.top_row[kChoroid]), a.vessel), a.cyst[0]), a.cyst[1]);
  UniformTail tail = UniformTail(cavity_rows.y + get_edge_rows() + 0.01 * tissue_rows_per_mm(), scan.vitreous,
                                 get_blood_loss_per_row() * 2.0 * a.vessel.y, 0.0);
  UNROLL for (int k = 0; k < kLayers; ++k) {
    if (k == kChoroid) ranges.below_rpe = tail;
    tail.backscatter += a.backscatter_step[k];
    tail.loss_at_row_0 -= a.attenuation_step[k] * a.top_row[k];
    tail.loss_per_row += a.attenuation_step[k];
  }
  UNROLL for (int i = 0; i < 4; ++i)
    cavity_rows = extend_range(cavity_rows, a.lumen[i]);
  tail.first_row = max(max(tail.first_row, cavity_rows.y), a.top_row[kSclera] + 0.08 * tissue_rows_per_mm());
  ranges.in_sclera = tail;
  return ranges;
}

// The fraction of each row's response that comes from an interval.
vec4 compute_overlap(Interval interval, vec4 rows, float sharpness) {
  return clamp((interval.y - abs(rows - interval.x)) * sharpness + 0.5, 0.0, min(2.0 * interval.y * sharpness, 1.0));
}

// Adds layer k's boundary to the backscatter and the loss.
void add_boundary(AScan a, int k, vec4 rows, inout vec4 backscatter, inout vec4 loss) {
  const bool is_gradual = k > kNerveFibre && k <= kOuterNuclear || k >= kChoroid;
  const float width_rows = (k == kSclera ? 0.1 : (is_gradual ? 0.014 : 0.0)) * tissue_rows_per_mm();
  const vec4 below = rows - a.top_row[k];
  backscatter += a.backscatter_step[k] * clamp(below * (1.0 / max(get_edge_rows(), width_rows)) + 0.5, 0.0, 1.0);
  loss += a.attenuation_step[k] * max(below, 0.0);
}

// Cells and capillaries mottle the retina finely and the choroid coarsely, and no averaging removes that.
vec4 compute_grain(AScan a, vec4 rows) {
  const vec4 below_mm = (rows - a.top_row[kChoroid]) * (1.0 / tissue_rows_per_mm());
  vec4 grain = clamp((a.top_row[kSclera] - rows) * (1.0 / (0.08 * tissue_rows_per_mm())) + 1.0, 0.0, 1.0);
  UNROLL for (int i = 0; i < 4; ++i) {
    const vec3 frequency_and_gain = below_mm[i] > 0.0 ? vec3(13, 32, 0.7) : vec3(38, 110, 0.33);
    grain[i] *=
        frequency_and_gain.z *
        noise(frequency_and_gain.xy * vec2(a.grain_mm.x, below_mm[i] + 0.3 * a.grain_mm.y), scan.eye.seed + 83u);
  }
  return grain;
}

// Flowing blood washes out its own signal, and light scattered more than once softens the lumens' walls.
vec4 compute_lumen_loss(AScan a, vec4 rows) {
  vec4 depth_rows = vec4(0);
  UNROLL for (int i = 0; i < 4; ++i) {
    const vec4 offset = (rows - a.lumen[i].x) * (1.0 / (a.lumen[i].y + 0.01));
    depth_rows += a.lumen[i].y * max(1.0 - offset * offset, 0.0);
  }
  return 2.1 * depth_rows / (depth_rows + 0.045 * tissue_rows_per_mm());
}

// Between the top of the retina and the uniform sclera. `backscatter` is that of the vitreous.
vec4 compute_tissue_echo(AScan a, UniformTail below_rpe, vec4 rows, vec2 row_range, vec4 backscatter) {
  const float sharpness = 1.0 / get_edge_rows();
  const bool has_retina = row_range.x < below_rpe.first_row;
  vec4 loss = vec4(0);
  if (has_retina) {
    UNROLL for (int k = 0; k < kChoroid; ++k)
      add_boundary(a, k, rows, backscatter, loss);
  } else {
    backscatter = vec4(below_rpe.backscatter);
    loss = below_rpe.loss_at_row_0 + below_rpe.loss_per_row * rows;
  }
  UNROLL for (int k = kChoroid; k < kLayers; ++k)
    add_boundary(a, k, rows, backscatter, loss);
  if (has_retina) {
    const float half_rows = 0.003 * tissue_rows_per_mm();
    backscatter += a.limiting_membrane_backscatter *
                       compute_overlap(Interval(a.top_row[kInnerSegments], half_rows), rows, sharpness) +
                   a.surface_backscatter * compute_overlap(Interval(a.top_row[0], half_rows), rows, sharpness);
    backscatter = mix(backscatter, vec4(scan.blood), compute_overlap(a.vessel, rows, sharpness));
    loss += get_blood_loss_per_row() * clamp(rows - a.vessel.x + a.vessel.y, 0.0, 2.0 * a.vessel.y) +
            2.6 * max(compute_overlap(a.cyst[0], rows, sharpness), compute_overlap(a.cyst[1], rows, sharpness));
  }
  if (row_range.y > a.top_row[kChoroid] - 0.02 * tissue_rows_per_mm()) loss += compute_lumen_loss(a, rows);
  const vec4 grain = compute_grain(a, rows) * step(a.top_row[0] - get_edge_rows(), rows);
  return max(backscatter, 0.0) * fast_exp(grain - loss);
}

vec4 compute_thin_echo(AScan a, vec4 rows, float sharpness) {
  vec4 flaps = 0.1 * compute_overlap(a.floater, rows, sharpness);
  UNROLL for (int i = 0; i < kFlapCrossings; ++i)
    flaps += compute_overlap(a.flap[i], rows, sharpness);
  return scan.flap * flaps + scan.hyaloid * compute_overlap(a.hyaloid, rows, sharpness) +
         a.membrane_backscatter * compute_overlap(a.membrane, rows, sharpness);
}

// `rows` are consecutive, in either order.
vec4 compute_echo(AScan a, EchoRanges ranges, vec4 rows) {
  const float sharpness = 1.0 / get_edge_rows();
  const vec2 row_range = vec2(min(rows.x, rows.w), max(rows.x, rows.w));
  vec4 echo;
  if (row_range.x > ranges.in_sclera.first_row) {
    echo =
        ranges.in_sclera.backscatter * fast_exp(-ranges.in_sclera.loss_at_row_0 - ranges.in_sclera.loss_per_row * rows);
  } else {
    // The vitreous is densest in its cortex, next to the retina.
    const vec4 cortex = clamp(1.0 - (a.top_row[0] - rows) * (1.0 / (0.2 * tissue_rows_per_mm())), 0.0, 1.0);
    echo = scan.vitreous * (1.0 + 2.0 * cortex * step(rows, vec4(a.top_row[0])));
    if (row_range.y > a.top_row[0] - get_edge_rows())
      echo = compute_tissue_echo(a, ranges.below_rpe, rows, row_range, echo);
  }
  // Metal returns its top surface, and hides all beneath.
  const vec4 unshadowed = 1.0 - a.tool_cover * clamp((rows - a.tool_top.x) * sharpness + 0.5, 0.0, 1.0);
  echo *= unshadowed;
  if (row_range.y > ranges.thin_rows.x && row_range.x < ranges.thin_rows.y) {
    echo += unshadowed * compute_thin_echo(a, rows, sharpness) +
            scan.metal * a.tool_cover * compute_overlap(a.tool_top, rows, 0.7 * sharpness);
  }
  return echo;
}
