// Speckle is a complex Gaussian field of unit power that is fixed in the tissue. Each point of a lattice one beam
// width apart owns a range of the speckle table, and a beam mixes the three nearest. A mat2x4 holds the real and the
// imaginary parts of four rows.

struct SpeckleBeam {
  uvec3 starts;
  vec3 weights;
};

mat2x4 sample_speckle(uvec4 indices) {
  ivec4 pairs;
  UNROLL for (int i = 0; i < 4; ++i)
    pairs[i] = int(ConstWords(pass.speckle_table).at[indices[i] % kSpeckleSamples]);
  return mat2x4(vec4((pairs << 16) >> 16), vec4(pairs >> 16)) / kSpeckleScale;
}

SpeckleBeam make_speckle_beam(vec2 chart_mm) {
  const vec2 p = vec2(chart_mm.x - 0.577 * chart_mm.y, 1.155 * chart_mm.y) / scan.spot_mm;
  const ivec2 cell = ivec2(floor(p));
  const vec2 f = p - floor(p);
  const bool upper = f.x + f.y > 1.0;
  const vec3 weights = upper ? vec3(f.x + f.y - 1.0, 1.0 - f.y, 1.0 - f.x) : vec3(1.0 - f.x - f.y, f.x, f.y);
  const uvec3 starts =
      uvec3(hash_cell(cell + int(upper), scan.speckle_seed), hash_cell(cell + ivec2(1, 0), scan.speckle_seed),
            hash_cell(cell + ivec2(0, 1), scan.speckle_seed));
  return SpeckleBeam(starts, normalize(weights));
}

mat2x4 sample_tissue_field(SpeckleBeam beam, uvec4 along) {
  return beam.weights.x * sample_speckle(beam.starts.x + along) +
         beam.weights.y * sample_speckle(beam.starts.y + along) +
         beam.weights.z * sample_speckle(beam.starts.z + along);
}

// Detector noise joins the field before it is squared, so one scan has exponential intensity. The mean of several
// follows a gamma law, which the Wilson-Hilferty cube makes from one Gaussian.
vec4 detect(vec4 mean_echo, mat2x4 field) {
  if (scan.averaging <= 1.0) return field[0] * field[0] + field[1] * field[1];
  const float variance = 1.0 / (9.0 * scan.averaging);
  const vec4 root = max(1.0 - variance + sqrt(2.0 * variance) * field[0] * inversesqrt(mean_echo + 1.0), 0.0);
  return (mean_echo + 1.0) * root * root * root;
}
