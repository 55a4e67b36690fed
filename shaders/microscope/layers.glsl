// Reads the drawn layers. Their coarsest levels say whether anything is near a pixel, and how blurred it is.

// Whether any of `side` by `side` texels of the coarsest level about `position` is non-zero.
bool is_layer_near(Pyramid layer, vec2 position, int side) {
  const ivec2 size = layer.size >> layer.coarsest_level;
  const ivec2 first = floor_to_int(position * get_level_scale(layer.coarsest_level) - 0.5 * float(side - 1));
  const int offset = get_image_offset(layer, view_index, layer.coarsest_level);
  uint bits = 0u;
  UNROLL for (int i = 0; i < side * side; ++i) {
    const ivec2 texel = clamp(first + ivec2(i % side, i / side), ivec2(0), size - 1);
    bits |= ConstWords(layer.texels).at[offset + texel.y * size.x + texel.x];
  }
  return bits != 0u;
}

// A blur whose variance is 0.135 `blur` squared, smeared along `motion`; both are in texels. Four taps on a turned
// square hide the blocks of a coarse level, and their spread makes up the variance that the level lacks.
vec4 sample_blurred(Pyramid layer, vec2 position, float blur, vec2 motion) {
  const int level = clamp((floatBitsToInt(0.62 * blur) >> 23) - 127, 0, layer.coarsest_level);
  const float spread = sqrt(max(0.27 * square(blur) - 0.5 * float(1 << 2 * level), 0.0));
  const float scale = get_level_scale(level);
  const vec2 a = scale * (spread * vec2(0.93, 0.37) + 0.375 * motion);
  const vec2 b = scale * (spread * vec2(-0.37, 0.93) + 0.125 * motion);
  const vec2 taps[4] = {a, -a, b, -b};
  const int offset = get_image_offset(layer, view_index, level);
  vec4 sum = vec4(0);
  UNROLL for (int i = 0; i < 4; ++i)
    sum += sample_image(layer.texels, offset, layer.size >> level, scale * position + taps[i]);
  return 0.25 * sum;
}

// Mirrored glow, lamp light, bloom and coverage, all but the bloom multiplied by coverage.
vec4 sample_tools(vec2 pixel) {
  const vec4 coarse = sample_level(pass.tool_layer, view_index, pass.tool_layer.coarsest_level, pixel + 0.5);
  const float blur_px = length(vec2(view.softness_px, view.max_blur_px * coarse.b / max(coarse.a, 1e-6)));
  // The shaft turns about its trocar, so it moves less and less away from the tip.
  const float motion_fraction = saturate(1.3 - 3.0 * distance(pixel, view.tip_px) / view.size_px.x);
  const vec4 tools = sample_blurred(pass.tool_layer, pixel + 0.5, blur_px, motion_fraction * view.tip_motion_px);
  return vec4(tools.rg, coarse.g, tools.a);
}

vec4 sample_translucent_layer(vec2 pixel) {
  return sample_blurred(pass.translucent_layer, pixel + 0.5, length(vec2(1.1 * view.softness_px, 1.1)), vec2(0));
}

vec2 project_to_shadow_layer(vec3 point_mm) {
  const vec3 q = view.light.camera_from_eye * (point_mm - view.light.centre_mm);
  return view.light.principal_px + 0.5 + q.xy * (view.light.focal_px / max(q.z, 0.1));
}

bool is_shadow_near(vec3 point_mm) { return is_layer_near(pass.shadow_layer, project_to_shadow_layer(point_mm), 3); }

// The fraction of the lamp that a tool hides from a point. The penumbra widens with the tool's height.
float sample_shadow(vec3 point_mm) {
  const Pyramid layer = pass.shadow_layer;
  const vec2 position = project_to_shadow_layer(point_mm);
  const vec4 coarse = sample_level(layer, view_index, layer.coarsest_level, position);
  const float tool_mm = max(view.throw_mm - kShadowRangeMm * (coarse.r / max(coarse.a, 1e-6) - 0.5), 0.5);
  const float retina_mm = distance(point_mm, view.light.centre_mm);
  // Scattering within the retina blurs even the shadow of a tip that touches it.
  const float angle = view.source_mm * max(1.0 / tool_mm - 1.0 / retina_mm, 0.0) + 0.07 / retina_mm;
  const float blur = min(angle * view.light.focal_px, 1.62 * float(1 << layer.coarsest_level));
  const vec2 from_centre = abs(position / vec2(layer.size) - 0.5);
  return saturate(20.0 * (0.5 - max(from_centre.x, from_centre.y))) * sample_blurred(layer, position, blur, vec2(0)).a;
}
