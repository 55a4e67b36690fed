// The tool layer holds the mirrored glow of the retina, lamp light, blur and coverage, all multiplied by coverage.
#version 460
#include "resolve.glsl"

vec4 resolve_pixel(ivec2 pixel, int index_in_block) {
  vec4 sum = vec4(0);
  for (int y = 0; y < kSamplesPerSide; ++y) {
    const int row_start = get_sample_index(kSamplesPerSide * pixel + ivec2(0, y));
    for (int x = 0; x < kSamplesPerSide; ++x) {
      const uint word = take_word(pass.samples, row_start + x);
      const ivec4 fields = ivec4(word & 255u, word >> 8u & 255u, word >> 18u, word >> 16u & 3u);
      sum += (word == 0u ? 0.0 : 0.4 + 0.2 * float(fields.w)) * vec4(fields.xyz, 255);
    }
  }
  const float defocus_mm = kToolDepthRangeMm * (0.5 - 255.0 / kMaxNearness * sum.z / max(sum.w, 1.0));
  const float blur_px = view.defocus * abs(defocus_mm) * magnification(view.lens, max(view.focus_mm + defocus_mm, 0.1));
  return vec4(sum.xy, sum.w * min(blur_px / view.max_blur_px, 1.0), sum.w) / float(kSamplesPerSide * kSamplesPerSide);
}

void main() {
  if (is_inside_layer() && take_block_flag()) resolve_block();
}
