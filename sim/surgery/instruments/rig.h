#pragma once

#include <memory>

#include "core/settings/section.h"
#include "shaders/shared/portable.h"

namespace vitreo {

VITREO_ENUM(LengthUnit, unstated, um, mm, cm, m, inch)

/// What a rig file says about a mesh. Points and lengths are in the mesh's own coordinates.
struct Rig : Section {
  std::string mesh = path("mesh", "The mesh: OBJ, glTF, STL, PLY or another format that Assimp reads.");
  LengthUnit unit = choice<LengthUnit>("unit", "unstated", "The mesh's unit of length. It must be given.");
  std::array<float, 3> tip = point("tip", {0, 0, 0}, "The tip; for forceps, midway between the closed jaw tips.");
  std::array<float, 3> shaft = point("shaft", {0, 0, 1}, "Direction from the tip towards the handle.");
  float shaft_diameter = number("shaft_diameter", {0, 1e6}, 0, "If given, the mesh is scaled to `instruments.gauge`.");
  std::array<float, 3> hinge = point("jaws.hinge", {0, 0, 0}, "The point that the jaws, modelled closed, turn about.");
  std::array<float, 3> opening = point("jaws.opening", {1, 0, 0}, "Direction in which jaw a opens.");
  std::string jaw_a =
      text("jaws.a", "", "Name of jaw a in the mesh. Without names, the mesh is split below the hinge.");
  std::string jaw_b = text("jaws.b", "", "Name of jaw b.");
};

const SettingsTable& rig_table();

/// An instrument in its own frame, in millimetres: the tip at the origin, the shaft along +z, jaw a on the +x side.
struct ToolModel {
  struct Vertex {
    vec3 position_mm;
    vec3 normal;
    float jaw = 0;  ///< 1 on jaw a, -1 on jaw b, 0 elsewhere.
  };

  std::vector<Vertex> vertices;
  std::vector<glm::uvec3> triangles;
  float hinge_mm = 0;           ///< 0 without jaws.
  float shaft_diameter_mm = 0;  ///< 0 if the model keeps its size at every gauge.
  std::string sha256;           ///< Of the geometry.
};

/// Loads a built-in rig by name, or a rig file. Each is read once.
std::shared_ptr<const ToolModel> load_tool(const std::string& name_or_path);

}  // namespace vitreo
