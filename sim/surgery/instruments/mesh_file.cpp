#include "sim/surgery/instruments/mesh_file.h"

#include <assimp/DefaultIOSystem.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <tiny_obj_loader.h>

#include <assimp/Importer.hpp>
#include <unordered_map>

#include "core/error.h"
#include "core/text.h"

namespace vitreo {
namespace {

constexpr size_t kFileLimitBytes = size_t{64} << 20U;
constexpr size_t kTriangleLimit = 200000;

std::vector<MeshPart> checked(std::vector<MeshPart> parts, const std::string& origin) {
  std::erase_if(parts, [](const MeshPart& part) { return part.triangles.empty(); });
  size_t triangles = 0;
  for (const MeshPart& part : parts) {
    triangles += part.triangles.size();
    for (const vec3 position : part.positions) {
      if (!std::isfinite(length(position))) throw InputError("{}: has a vertex that is not finite", origin);
    }
  }
  if (triangles == 0) throw InputError("{}: has no faces", origin);
  if (triangles > kTriangleLimit) {
    throw InputError("{}: has {} triangles, over the limit of {}; decimate it", origin, triangles, kTriangleLimit);
  }
  return parts;
}

/// A mesh may name more files, as glTF does its buffers. They must lie in its folder, and keep to the same limit.
class FilesBeside : public Assimp::IOSystem {
 public:
  explicit FilesBeside(const fs::path& mesh) : folder_(fs::absolute(mesh).lexically_normal().parent_path()) {}

  bool Exists(const char* name) const override { return disk_.Exists(name); }
  char getOsSeparator() const override { return '/'; }
  void Close(Assimp::IOStream* file) override { disk_.Close(file); }

  Assimp::IOStream* Open(const char* name, const char* mode) override {
    const fs::path file = fs::absolute(name).lexically_normal();
    if (*file.lexically_relative(folder_).begin() == "..") {
      refusal = fmt::format("{} lies outside its folder", file);
    } else if (fs::is_regular_file(file) && fs::file_size(file) > kFileLimitBytes) {
      refusal = fmt::format("{} is over the limit of {} MiB", file, kFileLimitBytes >> 20U);
    } else if (fs::is_regular_file(file)) {
      return disk_.Open(name, mode);
    }
    return nullptr;
  }

  std::string refusal;

 private:
  fs::path folder_;
  Assimp::DefaultIOSystem disk_;
};

/// A file may place one mesh many times, so this stops once `items_left` faces and vertices are used up.
void collect(const aiScene& scene, const aiNode& node, const aiMatrix4x4& file_from_parent,
             std::vector<MeshPart>& parts, size_t& items_left) {
  const aiMatrix4x4 file_from_node = file_from_parent * node.mTransformation;
  for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
    const aiMesh& mesh = *scene.mMeshes[index];
    items_left -= std::min(items_left, size_t{mesh.mNumFaces} + mesh.mNumVertices);
    if (items_left == 0) return;
    MeshPart& part = parts.emplace_back(MeshPart{node.mName.C_Str(), {}, {}});
    for (const aiVector3D& vertex : std::span(mesh.mVertices, mesh.mNumVertices)) {
      const aiVector3D placed = file_from_node * vertex;
      part.positions.emplace_back(placed.x, placed.y, placed.z);
    }
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      if (face.mNumIndices == 3) part.triangles.emplace_back(face.mIndices[0], face.mIndices[1], face.mIndices[2]);
    }
  }
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
    collect(scene, *child, file_from_node, parts, items_left);
}

}  // namespace

std::vector<MeshPart> parse_obj(const std::string& text, const std::string& origin) {
  tinyobj::ObjReader reader;
  if (!reader.ParseFromString(text, "")) {
    throw InputError("{}: is not a valid OBJ file: {}", origin, fmt::join(split(reader.Error(), "\n"), " "));
  }
  if (reader.Warning().contains("out of bounds")) {
    throw InputError("{}: a face names a vertex that the file does not have", origin);
  }
  const std::vector<float>& coordinates = reader.GetAttrib().vertices;
  std::vector<MeshPart> parts;
  for (const tinyobj::shape_t& shape : reader.GetShapes()) {
    MeshPart& part = parts.emplace_back(MeshPart{shape.name, {}, {}});
    std::unordered_map<size_t, uint> renumbered;
    const auto vertex = [&](size_t corner) {
      const auto at = 3 * static_cast<size_t>(shape.mesh.indices[corner].vertex_index);
      const auto [entry, added] = renumbered.try_emplace(at, part.positions.size());
      if (added) part.positions.emplace_back(coordinates.at(at), coordinates.at(at + 1), coordinates.at(at + 2));
      return entry->second;
    };
    for (size_t i = 0; i + 2 < shape.mesh.indices.size(); i += 3) {
      const glm::uvec3 triangle{vertex(i), vertex(i + 1), vertex(i + 2)};  // braces fix the order of the calls
      part.triangles.push_back(triangle);
    }
  }
  return checked(std::move(parts), origin);
}

std::vector<MeshPart> read_mesh(const fs::path& path) {
  if (lower(path.extension().string()) == ".obj") return parse_obj(read_text(path, kFileLimitBytes), path.string());
  read_bytes(path, kFileLimitBytes);
  Assimp::Importer importer;
  auto* files = new FilesBeside(path);  // the importer owns it
  importer.SetIOHandler(files);
  // Without their face normals, the corners of an STL file can be joined and shaded smoothly.
  importer.SetPropertyInteger(AI_CONFIG_PP_RVC_FLAGS, aiComponent_NORMALS | aiComponent_TEXCOORDS | aiComponent_COLORS);
  const aiScene* scene =
      importer.ReadFile(path.string(), aiProcess_ValidateDataStructure | aiProcess_Triangulate |
                                           aiProcess_RemoveComponent | aiProcess_JoinIdenticalVertices);
  if (scene == nullptr)
    throw InputError("{}: is not a mesh that can be read: {}", path,
                     files->refusal.empty() ? trim(importer.GetErrorString()) : files->refusal);
  std::vector<MeshPart> parts;
  size_t items_left = 10 * kTriangleLimit;
  collect(*scene, *scene->mRootNode, aiMatrix4x4(), parts, items_left);
  if (items_left == 0) throw InputError("{}: is far over the limit of {} triangles; decimate it", path, kTriangleLimit);
  return checked(std::move(parts), path.string());
}

}  // namespace vitreo
