// A B-scan and its mask, one byte for each pixel. Each invocation follows one beam.
#version 460
#include "eye/maps.glsl"
#include "oct_pass.glsl"

layout(local_size_x = kOctGroupSize) in;
layout(constant_id = 0) const bool kWritesMask = false;

#include "beam_hits.glsl"
#include "common/fast_math.glsl"
// Each of these uses the one before it.
#include "a_scan.glsl"
#include "classify.glsl"
#include "echo.glsl"
#include "speckle.glsl"

// Sensitivity falls with distance from the zero delay, and either side of the focus.
vec4 compute_sensitivity(vec4 rows) {
  const vec4 from_focus_mm = (rows - scan.focus_row) * scan.plane.mm_per_row;
  const vec4 defocus = from_focus_mm * (1.0 / scan.focus_depth_mm);
  return fast_exp(-scan.rolloff_per_mm * from_focus_mm) / (1.0 + defocus * defocus);
}

int get_pixel_index(int column, int row) { return (int(gl_WorkGroupID.z) * pass.size.y + row) * pass.size.x + column; }

void write_grey_column(int column, AScan a) {
  const EchoRanges ranges = find_echo_ranges(a);
  const SpeckleBeam beam = make_speckle_beam(a.chart_mm);
  const uvec4 detector_start = uvec4(hash(uint(column) + hash(scan.noise_seed)));
  const float samples_per_row = kSpeckleSamplesPerResolution / (scan.resolution_mm * tissue_rows_per_mm());
  // What lies above the zero delay, at row -0.5, folds back upside down.
  const float first_echo_row = min(min(a.top_row[0], a.tool_top.x - a.tool_top.y), a.flap[0].x);
  const float folded_rows =
      first_echo_row < 0.0 ? 0.2 * tissue_rows_per_mm() - min(first_echo_row, ranges.thin_rows.x) : 0.0;

  for (int first_row = 0; first_row < pass.size.y; first_row += 4) {
    const vec4 rows = float(first_row) + vec4(0, 1, 2, 3);
    vec4 echo = compute_echo(a, ranges, rows);
    if (rows.x < folded_rows) echo += compute_echo(a, ranges, -1.0 - rows);
    echo = scan.sees_eye * (echo * compute_sensitivity(rows) + a.streak);

    mat2x4 field = sample_speckle(detector_start + uvec4(round_to_int(floor(rows * max(samples_per_row, 1.0)))));
    // Far below the noise floor, the tissue's own speckle cannot be seen.
    if (any(greaterThan(echo, vec4(0.02)))) {
      const vec4 along = floor((rows - a.top_row[kPigmentEpithelium]) * samples_per_row);
      const mat2x4 tissue = sample_tissue_field(beam, uvec4(round_to_int(along)));
      const vec4 amplitude = sqrt(echo) * step(0.02, echo);
      field += mat2x4(amplitude * tissue[0], amplitude * tissue[1]);
    }
    const uvec4 grey = round_to_bytes(scan.floor_grey + scan.grey_per_octave * fast_log2(detect(echo, field) + 1e-9));
    UNROLL for (int i = 0; i < 4; ++i) {
      if (first_row + i < pass.size.y)
        Bytes(pass.grey_output).at[get_pixel_index(column, first_row + i)] = uint8_t(grey[i]);
    }
  }
}

void main() {
  const int column = int(gl_GlobalInvocationID.x);
  if (column >= pass.size.x) return;
  const AScan a = trace_a_scan(uint(column), take_beam_hits(column));
  if (!is_null(pass.grey_output)) write_grey_column(column, a);
  for (int row = 0; kWritesMask && row < pass.size.y; ++row)
    Bytes(pass.mask_output).at[get_pixel_index(column, row)] = uint8_t(classify_row(a, float(row)));
}
