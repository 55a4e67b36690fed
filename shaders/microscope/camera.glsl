// From light in the eye to the bytes that the camera records. Most steps take four pixels at once: each is a long chain
// of dependent operations, and a CPU overlaps the chains only if they are interleaved.

// Red, green and blue, each for four pixels.
#define Colours mat3x4

// In radii of the aperture, from its centre.
vec2 get_field_position(vec2 pixel) { return (pixel - view.lens.principal_px) * (1.0 / view.aperture_px); }

// The dim red ring is light that leaves the eye through the iris, beside the lens.
vec3 compute_ring(vec2 field_position) {
  const float asymmetry = saturate(0.35 + dot(field_position, view.light_direction.xy) * -1.1);
  return view.ring * asymmetry * square(saturate(1.0 - square((length(field_position) - 1.42) / 0.11))) *
         vec3(0.03, 0.0028, 0.0008);
}

vec3 apply_vignetting_and_haze(Shaded scene, vec2 pixel) {
  const vec2 field_position = get_field_position(pixel);
  // The lens passes less light towards its rim, and least of the red.
  return mix(scene.colour * (1.0 - dot(field_position, field_position) * vec3(0.4, 0.42, 0.15)), scene.glow, view.haze);
}

// From `centre` to four pixels of a row, in units of `radius`.
vec4 compute_squared_distances(vec2 first_pixel, vec2 centre, float radius) {
  const vec4 x = first_pixel.x - centre.x + vec4(0, 1, 2, 3);
  return (x * x + square(first_pixel.y - centre.y)) * (1.0 / square(radius));
}

// Glare, the air bubble and the aperture, for four pixels of a row.
Colours apply_optics(Colours colours, vec2 first_pixel) {
  const vec4 halo = 1.0 + compute_squared_distances(first_pixel, view.glare_px, view.glare_radius_px);
  colours += outerProduct(view.glare / (halo * halo), vec3(0.75, 1, 1));
  if (view.air > 0.0 && view.air < 1.0) {
    // The edge of the air bubble, which spreads across the view during the exchange.
    const vec2 centre = view.lens.principal_px + 0.25 * view.aperture_px * sin(vec2(1.3, 1.9) * view.clock_s);
    const vec4 edge = sqrt(compute_squared_distances(first_pixel, centre, view.aperture_px)) - 0.25 - 1.05 * view.air;
    const vec4 side = clamp(get_field_position(first_pixel).x + vec4(0, 1, 2, 3) / view.aperture_px + 0.5, 0.0, 1.0);
    const vec4 shade = 1.0 - 0.65 * fast_exp(-edge * edge / square(0.07));
    const vec4 highlight = 0.25 * side * fast_exp(-(edge + 0.06) * (edge + 0.06) / square(0.018));
    UNROLL for (int channel = 0; channel < 3; ++channel)
      colours[channel] = colours[channel] * shade + highlight;
  }
  const vec4 radii = sqrt(compute_squared_distances(first_pixel, view.lens.principal_px, view.aperture_px));
  const vec4 edge = clamp((1.0 + view.aperture_softness - radii) * (1.0 / (3.0 * view.aperture_softness)), 0.0, 1.0);
  const vec4 opening = edge * edge * (3.0 - 2.0 * edge);
  UNROLL for (int channel = 0; channel < 3; ++channel)
    colours[channel] *= opening * opening;
  return colours;
}

// White balance, saturation, a knee that keeps highlights from clipping at once, and gamma.
Colours apply_tone_curve(Colours colours) {
  UNROLL for (int channel = 0; channel < 3; ++channel)
    colours[channel] *= view.gain[channel];
  const vec4 grey = colours * ((1.0 - view.saturation) * vec3(0.3, 0.55, 0.15));
  UNROLL for (int channel = 0; channel < 3; ++channel) {
    const vec4 light = max(grey + view.saturation * colours[channel], 0.0) + 2e-5;
    colours[channel] = fast_exp2(0.5 * view.inverse_gamma * fast_log2(light * light / (1.0 + light * light)));
  }
  return colours;
}

// Adds the sensor's noise to four pixels of a row. Each word has red, green and blue in its low three bytes.
uvec4 digitize(Colours colours, ivec2 first_pixel) {
  uvec4 bits;
  UNROLL for (int i = 0; i < 4; ++i)
    bits[i] = hash_cell(first_pixel + ivec2(i, 0), view.noise_seed);
  mat4 draws;
  UNROLL for (int i = 0; i < 4; ++i)
    draws[i] = vec4(ivec4(bits >> 8 * i & 255u)) / 127.5 - 1.0;
  // Shot noise grows with the signal, and is mostly in brightness.
  const vec4 amplitude = 255.0 * view.noise * min(0.25 + 1.5 * colours[0], 1.0);
  const vec4 luma_noise = 1.15 * (draws[0] + draws[1]);
  const Colours chroma_noise = 0.6 * Colours(draws[2], -0.5 * (draws[2] + draws[3]), draws[3]);
  uvec4 strip = uvec4(0);
  UNROLL for (int channel = 0; channel < 3; ++channel)
    strip |= round_to_bytes(255.0 * colours[channel] + amplitude * (luma_noise + chroma_noise[channel])) << 8 * channel;
  return strip;
}
