#include "sim/surgery/scan_lines.h"

#include <glm/gtc/quaternion.hpp>

#include "shaders/shared/optics.h"

namespace vitreo {
namespace {

constexpr float kShaftPointMm = 2;

/// The poses in one row of labels.
struct LabelledPoses {
  float get_value(const std::string& name) const { return static_cast<float>(labels->number(name, frame)); }

  vec3 get_point_mm(const std::string& name) const {
    return {get_value(name + "_x_mm"), get_value(name + "_y_mm"), get_value(name + "_z_mm")};
  }

  mat3 get_axes(const std::string& name) const {
    return glm::mat3_cast(glm::quat::wxyz(get_value(name + "_qw"), get_value(name + "_qx"), get_value(name + "_qy"),
                                          get_value(name + "_qz")));
  }

  Lens get_lens() const {
    return {glm::transpose(get_axes("camera")),
            get_point_mm("camera"),
            {get_value("camera_principal_x_px"), get_value("camera_principal_y_px")},
            get_value("camera_focal_px"),
            get_value("camera_xi")};
  }

  const LabelTable* labels;
  size_t frame;
};

}  // namespace

std::vector<float> scan_lines_px(const Sequence& sequence, size_t frame) {
  const LabelledPoses poses{&sequence.labels, frame};
  if (std::isnan(poses.get_value("scan_x_mm"))) return {};
  const Lens lens = poses.get_lens();
  const Json& settings = sequence.details.at("settings");
  const mat3 scan = poses.get_axes("scan");
  const vec3 middle_mm = poses.get_point_mm("scan") + scan[2] * (settings.at("oct.depth_mm").get<float>() / 2);
  std::vector<float> ends;
  for (const vec3 direction : {-scan[0], scan[0], -scan[1], scan[1]}) {
    const vec2 pixel = pixel_of(lens, middle_mm + direction * (settings.at("oct.width_mm").get<float>() / 2));
    ends.insert(ends.end(), {pixel.x, pixel.y});
  }
  return ends;
}

std::array<float, 2> project_shaft_px(const Sequence& sequence, size_t frame) {
  const LabelledPoses poses{&sequence.labels, frame};
  const vec2 pixel = pixel_of(poses.get_lens(), poses.get_point_mm("tip") + kShaftPointMm * poses.get_axes("tool")[2]);
  return {pixel.x, pixel.y};
}

}  // namespace vitreo
