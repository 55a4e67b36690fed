// Where a ray from outside meets the globe or, beside it, the plane of the lids.
float compute_outer_range_mm(vec3 origin_mm, vec3 ray, float eye_radius_mm) {
  return min(-sphere_exit_mm(eye_radius_mm + kWallMm, origin_mm, -ray), (4.0 - origin_mm.z) / ray.z);
}
