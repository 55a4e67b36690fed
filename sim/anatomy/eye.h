#pragma once

#include "shaders/shared/retina.h"
#include "sim/scene.h"

namespace vitreo {

/// The anatomy of one eye. It never changes.
struct Eye {
  Eye(const EyeSettings& settings, Key key);

  vec2 chart_of(vec3 point_mm) const { return chart_from_eye(shape.radius_mm, point_mm); }
  vec3 point_at(vec2 chart_mm, float height_mm) const { return eye_from_chart(shape.radius_mm, chart_mm, height_mm); }
  float height_mm_of(vec3 point_mm) const { return shape.radius_mm - length(point_mm); }

  /// The point `height_mm` above the membrane, or above the retina where there is none, before any surgery.
  vec3 above_mm(vec2 chart_mm, float height_mm) const;

  /// Where the lines of sight of the microscope and the OCT beams cross.
  vec3 pupil_mm() const { return {0, 0, shape.radius_mm - 2.5F}; }
  float outer_radius_mm() const { return shape.radius_mm + kWallMm; }

  Key key;
  EyeShape shape{};
  float vessel_scale;
  float tortuosity;
};

/// The unit vector at an angle from the x axis.
inline vec2 heading(float radians) { return {std::cos(radians), std::sin(radians)}; }

/// A quarter turn anticlockwise.
inline vec2 across(vec2 v) { return {-v.y, v.x}; }

/// A point drawn evenly from the unit disc.
inline vec2 in_unit_disc(Random& random) {
  const float radius = std::sqrt(random.uniform());
  return radius * heading(random.angle());
}

}  // namespace vitreo
