// The retina as the microscope sees it.

// Light wanders this far within the retina before it comes out, which blurs all that lies in it.
const float kDiffusionMm = 0.06;
const float kNominalHeightMm = 0.3;

// The terms that vary slowly across the image. They are computed at a block's corners, and interpolated.
struct SmoothTerms {
  vec4 position;  // in the chart, and in the maps' texels
  vec4 lighting;  // the direction to the lamp, and its irradiance
  vec4 halfway;   // between the lamp and the camera, and the maps' level of detail
  vec4 wall_normal;
};

vec3 intersect_retina(vec3 ray, float height_mm) {
  return view.lens.centre_mm + ray * sphere_exit_mm(view.eye.radius_mm - height_mm, view.lens.centre_mm, ray);
}

SmoothTerms compute_smooth_terms(vec2 pixel) {
  const vec3 ray = ray_of(view.lens, pixel);
  const float range_mm = sphere_exit_mm(view.eye.radius_mm - kNominalHeightMm, view.lens.centre_mm, ray);
  const vec3 point_mm = view.lens.centre_mm + range_mm * ray;
  const vec2 chart_mm = chart_from_eye(view.eye.radius_mm, point_mm);
  const float blur_mm = length(vec3(0.8 * view.softness_px / magnification(view.lens, range_mm),
                                    0.3 * view.defocus * (range_mm - view.focus_mm), kDiffusionMm));
  const vec2 span_mm = map_span_mm(chart_mm);
  const float map_size = float(view.maps.fundus.size.x);
  const vec3 from_lamp_mm = point_mm - view.light.centre_mm;
  const vec3 to_lamp = -normalize(from_lamp_mm);
  const vec4 logs =
      fast_log2(vec4(blur_mm * map_size / min(span_mm.x, span_mm.y), compute_irradiance(from_lamp_mm) + 0.004, 1, 1));
  const float lod = clamp(logs.x - 0.4, 0.0, float(view.maps.fundus.coarsest_level));
  // The camera's tone curve alone would leave more falloff than videos show: the globe spreads light as a sphere does.
  const float light = fast_exp2(0.8 * logs).y;
  return SmoothTerms(vec4(chart_mm, map_size * map_from_chart(chart_mm)), vec4(to_lamp, light),
                     vec4(normalize(to_lamp - ray), lod), vec4(-point_mm / view.eye.radius_mm, 0));
}

SmoothTerms mix_terms(SmoothTerms a, SmoothTerms b, float t) {
  return SmoothTerms(mix(a.position, b.position, t), mix(a.lighting, b.lighting, t), mix(a.halfway, b.halfway, t),
                     mix(a.wall_normal, b.wall_normal, t));
}

int get_map_level(SmoothTerms terms) {
  return clamp(floor_to_int(terms.halfway.w), 0, view.maps.fundus.coarsest_level - 1);
}

// The slope of the folds, the retina's height, and a grain.
vec4 sample_relief(SmoothTerms terms) {
  return sample_level(view.maps.fundus, kReliefImage, get_map_level(terms), terms.position.zw);
}

// The square root of the colour, and the membrane's thickness. Two levels are blended only about halfway between them.
vec4 sample_albedo(SmoothTerms terms) {
  const int level = get_map_level(terms);
  const float coarse_weight = saturate(4.0 * (terms.halfway.w - float(level)) - 1.5);
  const int first_level = level + int(coarse_weight >= 1.0);
  vec4 albedo = sample_level(view.maps.fundus, kAlbedoImage, first_level, terms.position.zw);
  if (coarse_weight > 0.0 && coarse_weight < 1.0)
    albedo = mix(albedo, sample_level(view.maps.fundus, kAlbedoImage, level + 1, terms.position.zw), coarse_weight);
  return albedo;
}

// The slope and the height of a bump.
vec3 evaluate_bump(Bump bump, vec2 chart_mm) {
  const float inverse_radius = 1.0 / max(bump.radius_mm, 1e-3);
  const vec2 offset = (chart_mm - bump.centre_mm) * inverse_radius;
  const float falloff = saturate(1.0 - dot(offset, offset));
  return bump.height_mm * falloff * vec3(-4.0 * inverse_radius * offset, falloff);
}

bool is_bump_near(Bump bump, vec2 chart_mm, float margin_mm) {
  const vec2 offset_mm = chart_mm - bump.centre_mm;
  return abs(bump.height_mm) > 0.001 && dot(offset_mm, offset_mm) < square(bump.radius_mm + margin_mm);
}

bool is_deformation_near(vec2 chart_mm, float margin_mm) {
  const Deformation bumps = view.deformation;
  return is_bump_near(bumps.dent, chart_mm, margin_mm) || is_bump_near(bumps.tent, chart_mm, margin_mm) ||
         is_bump_near(bumps.bleb, chart_mm, margin_mm) || is_bump_near(bumps.indent, chart_mm, margin_mm);
}

Shaded shade_fundus(vec2 pixel, SmoothTerms terms, bool has_deformation, bool has_shadow) {
  const vec2 chart_mm = terms.position.xy;
  const vec4 painted = sample_albedo(terms);
  const vec4 relief = sample_relief(terms);
  const vec4 sheets = sample_sheets(view.sheet_map, chart_mm + vec2(0.3, -0.2) * (relief.a - 0.5));

  // The grain tears the edges of the sheets' coarse grid.
  const vec2 attached = clamp(6.0 * (sheets.xy - 0.3 - 0.4 * relief.a), 0.0, 1.0);
  const float membrane = attached.x * painted.a;
  const float stain = sheets.z * (0.55 + 0.9 * relief.a);
  const float milkiness = 0.07 * membrane * (0.3 + 1.4 * relief.a) + 0.035 * (1.0 - attached.y) +
                          min(view.dye_whiteness * 0.3 * square(stain * 1.6 * relief.a), 0.6);
  vec3 albedo = mix(painted.rgb * painted.rgb, vec3(0.7, 0.55, 0.3), milkiness) * transmit(stain * view.dye_absorbance);

  vec3 slope_and_height = vec3((2.0 * relief.xy - 1.0) * mix(0.5, 1.0, attached.x), relief.z);
  if (has_deformation) {
    const vec3 bleb = evaluate_bump(view.deformation.bleb, chart_mm);
    const vec3 indent = evaluate_bump(view.deformation.indent, chart_mm);
    slope_and_height += evaluate_bump(view.deformation.dent, chart_mm) +
                        evaluate_bump(view.deformation.tent, chart_mm) + vec3(1.5, 1.5, 1) * bleb +
                        vec3(4, 4, 1) * indent;
    albedo = mix(albedo, vec3(0.6, 0.42, 0.26), 0.3 * saturate(9.0 * bleb.z) + 0.2 * indent.z);
  }
  float unshadowed = 1.0;
  if (has_shadow) unshadowed -= sample_shadow(intersect_retina(ray_of(view.lens, pixel), slope_and_height.z));

  const vec3 normal = normalize(terms.wall_normal.xyz - vec3(slope_and_height.xy, 0));
  const float light = terms.lighting.w;
  const float facing = 0.62 + 0.42 * dot(normal, terms.lighting.xyz);
  // Light that reaches a shadow has come through blood, so it is red.
  const vec3 scattered = view.scatter * vec3(1.0, 0.6, 0.55);
  const vec3 incident = light * mix(scattered, vec3(facing), unshadowed) + vec3(0.04, 0.02, 0.02);

  const float mirror = saturate(1.0 - 45.0 * (1.0 - dot(normal, terms.halfway.xyz)));
  const float sheen =
      square(mirror) * square(relief.a) * (0.02 * attached.y + 0.16 * min(4.0 * membrane, 1.0) + 0.35 * view.air);
  const vec3 glow =
      (0.25 + 0.75 * min(light, 1.0)) * mix(vec3(0.68, 0.24, 0.088), vec3(0.36, 0.115, 0.046), view.eye.pigmentation);
  return Shaded(albedo * incident + sheen * light * unshadowed * vec3(1.0, 0.95, 0.7), glow, light);
}

// Dye, blood, flap and specks between the retina and the lens.
vec3 apply_translucent_layer(Shaded scene, vec4 amounts, vec2 pixel) {
  float dye = 4.0 * amounts.a;
  if (dye > 0.0) {
    const vec2 p = 9.0 * (pixel - view.lens.principal_px) / view.aperture_px;
    dye *= 1.0 + 0.8 * noise(0.55 * p + sin(0.6 * p.yx + view.clock_s), view.eye.seed);
  }
  const float milkiness = saturate(0.5 * amounts.r + 0.2 * view.dye_whiteness * dye);
  return mix(scene.colour, scene.light * vec3(0.52, 0.4, 0.26), milkiness) *
             transmit(dye * view.dye_absorbance + amounts.b * vec3(0.9, 3.2, 2.6)) +
         amounts.g * vec3(1.0, 0.95, 0.75);
}
