#pragma once

#include <string>
#include <vector>

#include "core/files.h"
#include "shaders/shared/portable.h"

namespace vitreo {

/// A named object or group of a mesh file.
struct MeshPart {
  std::string name;
  std::vector<vec3> positions;
  std::vector<glm::uvec3> triangles;
};

/// `origin` names the text in messages.
std::vector<MeshPart> parse_obj(const std::string& text, const std::string& origin);

/// Reads OBJ, glTF, STL, PLY and whatever else Assimp does. A broken or empty mesh is an InputError.
std::vector<MeshPart> read_mesh(const fs::path& path);

}  // namespace vitreo
