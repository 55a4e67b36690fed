#pragma once

#include "shaders/shared/tool_pose.h"
#include "sim/scene.h"
#include "sim/surgery/instruments/rig.h"

namespace vitreo {

VITREO_ENUM(Instrument, forceps, cannula, cutter, scraper, laser_probe, light_pipe, trocar)

/// An instrument as one operation has it.
struct Tool {
  Tool(Instrument kind, const Scene& scene);

  Instrument kind;
  std::shared_ptr<const ToolModel> model;
  float scale;
  float jaw_opening_mm;
};

/// An instrument in its place.
class PosedTool {
 public:
  /// The shaft runs from the tip through the pivot. At zero roll the jaws open level, as seen from the microscope.
  PosedTool(const Tool& tool, vec3 tip_mm, vec3 pivot_mm, float roll_rad, float jaw_closure);

  const Tool& tool() const { return *tool_; }
  vec3 tip_mm() const { return pose_.tip_mm; }
  const mat3& eye_from_tool() const { return pose_.eye_from_tool; }
  const ToolPose& get_pose() const { return pose_; }
  float pivot_distance_mm() const { return pivot_distance_mm_; }

  /// `jaw` is 1 for jaw a and -1 for jaw b.
  vec3 jaw_tip_mm(float jaw) const { return place({vec3(0), vec3(0), jaw}); }

  vec3 place(const ToolModel::Vertex& vertex) const { return pose_tool_vertex(pose_, vertex.position_mm, vertex.jaw); }

 private:
  const Tool* tool_;
  ToolPose pose_;
  float pivot_distance_mm_;
};

}  // namespace vitreo
