// The lamp's light at a point, as 1 where its axis meets the retina.
float compute_irradiance(vec3 from_lamp_mm) {
  const float inverse_range = inversesqrt(dot(from_lamp_mm, from_lamp_mm) + 0.5);
  const float cosine = dot(from_lamp_mm, view.light_direction) * inverse_range;
  // A little light spills far outside the cone.
  const float cone = 0.92 * smoothstep(view.cone_cos, 1.0, cosine) + 0.08 * square(saturate(cosine));
  return cone * square(view.throw_mm * inverse_range);
}
