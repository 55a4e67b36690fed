// Paints what never changes in the fundus: its colour, and the relief of its surface.
#version 460
#include "maps.glsl"

layout(local_size_x = 32, local_size_y = 4) in;
layout(push_constant, scalar) uniform Constants { BakePass pass; };
DECLARE_ARRAY(EyeShapes, restrict readonly, EyeShape, 4);

vec4 blood_mm(vec2 chart_mm) { return sample_blood_mm(pass.maps, map_from_chart(chart_mm)); }

// Light returns from the choroid through the RPE, which blurs it and, in the macula, hides most of its pattern.
vec3 choroid_colour(EyeShape eye, vec2 p) {
  const float r_mm = length(p);
  const vec2 a = vec2(0.07, 0.03);
  const vec2 b = vec2(-a.y, a.x);
  const float vessel = saturate(2.2 * (blood_mm(p + a).b + blood_mm(p - a).b + blood_mm(p + b).b + blood_mm(p - b).b));
  const vec3 stroma = mix(vec3(0.78, 0.27, 0.095), vec3(0.2, 0.052, 0.026), eye.pigmentation);
  const vec3 lumen = mix(vec3(0.55, 0.105, 0.04), vec3(0.44, 0.098, 0.036), eye.pigmentation);
  const float thinness = saturate(1.35 - eye.choroid_mm / 0.33);
  const float showing = mix(0.25, 1.0, thinness) * mix(0.15, 0.7, smoothstep(1.0, 7.0, r_mm));
  const vec3 colour = mix(stroma, lumen, mix(0.45, vessel, showing));
  const float mottle = 0.2 * rough_noise(0.45 * p, eye.seed + 30u) + 0.07 * rough_noise(5.0 * p, eye.seed + 32u);
  const vec3 macular_pigment = vec3(0.2, 0.28, 0.3) * bell(r_mm / 2.0) + vec3(0.16, 0.24, 0.6) * bell(r_mm / 0.65);
  // A pseudohole is a window in the pale membrane, and looks darker and redder than what surrounds it.
  const float hole = eye.pseudohole_mm > 0.0 ? 1.0 - smoothstep(0.7, 1.2, r_mm / eye.pseudohole_mm) : 0.0;
  return colour * exp(-hole * vec3(0.12, 0.4, 0.3) + mottle * vec3(1.0, 1.7, 1.3) - macular_pigment);
}

vec3 with_disc(EyeShape eye, vec2 p, vec3 colour) {
  const float d = disc_radii_from(eye, p) * (1.0 + 0.04 * noise(1.8 * p, eye.seed + 34u));
  const float crescent = bell((d - 1.08) / 0.12) * saturate(0.3 + 1.5 * noise(0.9 * p + 0.5, eye.seed + 35u));
  const vec3 nerve =
      mix(vec3(0.9, 0.68, 0.32), vec3(0.75, 0.33, 0.11), smoothstep(0.5 * eye.cup_share, eye.cup_share + 0.25, d));
  return mix(colour * (1.0 - 0.4 * crescent), nerve, 1.0 - smoothstep(0.82, 1.1, d));
}

vec3 with_vessels(vec2 p, vec3 colour) {
  const vec4 blood = blood_mm(p);
  const float light_stripe = smoothstep(0.06, 0.11, blood.r);
  return colour * exp(-blood.r * (1.0 - 0.45 * light_stripe) * vec3(2.8, 10.0, 9.0) - blood.g * vec3(4.8, 10.0, 8.0));
}

void main() {
  const ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
  const ivec2 size = pass.maps.fundus.size;
  if (any(greaterThanEqual(texel, size))) return;
  const EyeShape eye = EyeShapes(pass.eye_shape).at[0];
  const vec2 p = chart_from_map((vec2(texel) + 0.5) / vec2(size));
  const Bump none = Bump(vec2(0), 1.0, 0.0);
  const Profile profile = profile_at(eye, Deformation(none, none, none, none), p);

  vec3 colour = mix(choroid_colour(eye, p), vec3(0.75, 0.42, 0.1), 12.0 * drusen_mm(eye, p));
  const float striation = noise(26.0 * normalize(p - eye.disc_mm + 1e-4) + 0.5 * p, eye.seed + 36u);
  colour += vec3(0.5, 0.42, 0.25) * nerve_fibre_mm(eye, p) * (1.0 + 0.45 * striation) * smoothstep(0.0, 1.5, length(p));
  colour = with_vessels(p, with_disc(eye, p, colour));
  const float past_ora = smoothstep(24.0, 27.0, length(p) + 1.5 * noise(0.5 * p, eye.seed + 37u));
  colour = mix(colour, vec3(0.07, 0.03, 0.02), past_ora);

  const float cover = membrane_cover(eye, p);
  const float step_mm = 0.02;
  const vec2 trough_slope =
      cover <= 0.0 ? vec2(0)
                   : (vec2(fold_trough(eye, p + vec2(step_mm, 0)), fold_trough(eye, p + vec2(0, step_mm))) -
                      fold_trough(eye, p)) /
                         step_mm;
  const vec2 slope = -eye.fold_depth_mm * cover * trough_slope;
  const float grain = 0.5 + 0.35 * noise(7.0 * p, eye.seed + 38u) + 0.35 * rough_noise(1.4 * p, eye.seed + 39u);

  // The square root spends the eight bits where the eye sees steps.
  const vec4 values[2] = {vec4(sqrt(colour), profile.membrane_mm / 0.06),
                          vec4(0.5 + 0.5 * slope, profile.top_mm[0], grain)};
  UNROLL for (int image = kAlbedoImage; image <= kReliefImage; ++image) {
    const int index = get_image_offset(pass.maps.fundus, image, 0) + texel.y * size.x + texel.x;
    Words(pass.maps.fundus.texels).at[index] = pack_bytes(255.0 * values[image]);
  }
}
