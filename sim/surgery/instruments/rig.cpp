#include "sim/surgery/instruments/rig.h"

#include "core/assets.h"
#include "core/cache.h"
#include "core/error.h"
#include "sim/surgery/instruments/mesh_file.h"

namespace vitreo {
namespace {

vec3 to_vec3(const std::array<float, 3>& point) { return {point[0], point[1], point[2]}; }

/// Turns and scales the mesh's coordinates into the tool's, once the tip is subtracted.
mat3 tool_from_mesh(const Rig& rig, float mm_per_unit, const std::string& origin) {
  if (length(to_vec3(rig.shaft)) == 0) throw InputError("{}: shaft must be a direction, not zero", origin);
  const vec3 z = normalize(to_vec3(rig.shaft));
  vec3 y = cross(z, to_vec3(rig.opening));
  if (length(y) < 1e-3F * length(to_vec3(rig.opening)) || length(y) == 0) {
    if (rig.hinge != rig.tip && length(to_vec3(rig.hinge)) > 0)
      throw InputError("{}: jaws.opening must point across the shaft", origin);
    y = cross(z, abs(z.y) < 0.9F ? vec3(0, 1, 0) : vec3(1, 0, 0));
  }
  y = normalize(y);
  return mm_per_unit * glm::transpose(mat3(cross(y, z), y, z));
}

void add_part(ToolModel& model, const MeshPart& part, const mat3& to_tool, const Rig& rig) {
  const auto first = static_cast<uint>(model.vertices.size());
  const bool named = !rig.jaw_a.empty() || !rig.jaw_b.empty();
  const float jaw =
      named ? static_cast<float>(static_cast<int>(part.name == rig.jaw_a) - static_cast<int>(part.name == rig.jaw_b))
            : 0;
  for (const vec3 position : part.positions)
    model.vertices.push_back({to_tool * (position - to_vec3(rig.tip)), vec3(0), jaw});
  for (const glm::uvec3 corners : part.triangles) {
    const glm::uvec3 triangle = model.triangles.emplace_back(corners + first);
    const std::array ends = {&model.vertices[triangle.x], &model.vertices[triangle.y], &model.vertices[triangle.z]};
    const vec3 normal = cross(ends[1]->position_mm - ends[0]->position_mm, ends[2]->position_mm - ends[0]->position_mm);
    const float side = ends[0]->position_mm.x + ends[1]->position_mm.x + ends[2]->position_mm.x > 0 ? 1 : -1;
    for (ToolModel::Vertex* vertex : ends) {
      vertex->normal += normal;
      if (!named && vertex->position_mm.z < model.hinge_mm && model.hinge_mm > 0) vertex->jaw = side;
    }
  }
}

/// Cuts the triangles that cross a plane. The lens bends straight lines, which short triangles can follow.
void slice_at(ToolModel& model, float z_mm) {
  std::map<std::pair<uint, uint>, uint> cuts;
  const auto cut = [&](uint i, uint j) {
    const auto [entry, added] = cuts.try_emplace(std::minmax(i, j), model.vertices.size());
    if (added) {
      const ToolModel::Vertex a = model.vertices[i];
      const ToolModel::Vertex b = model.vertices[j];
      const float t = (z_mm - a.position_mm.z) / (b.position_mm.z - a.position_mm.z);
      model.vertices.push_back(
          {mix(a.position_mm, b.position_mm, t), mix(a.normal, b.normal, t), a.jaw == b.jaw ? a.jaw : 0});
    }
    return entry->second;
  };
  const auto beyond = [&](uint i) { return model.vertices[i].position_mm.z > z_mm; };
  for (size_t i = model.triangles.size(); i-- > 0;) {
    glm::uvec3 t = model.triangles[i];
    if (beyond(t.x) == beyond(t.y) && beyond(t.y) == beyond(t.z)) continue;
    while (beyond(t.y) != beyond(t.z)) t = {t.y, t.z, t.x};
    const uint near = cut(t.x, t.y);
    const uint far = cut(t.x, t.z);
    model.triangles[i] = {t.x, near, far};
    model.triangles.emplace_back(near, t.y, t.z);
    model.triangles.emplace_back(near, t.z, far);
  }
}

void check_proportions(const ToolModel& model, const std::string& origin) {
  float behind_mm = 0;
  float ahead_mm = 0;
  float gap_mm = 1e9F;
  for (const ToolModel::Vertex& vertex : model.vertices) {
    behind_mm = std::max(behind_mm, vertex.position_mm.z);
    ahead_mm = std::max(ahead_mm, -vertex.position_mm.z);
    gap_mm = std::min(gap_mm, length(vertex.position_mm));
  }
  if (ahead_mm > 0.5F)
    throw InputError("{}: the mesh reaches {:.3g} mm past the tip; check tip, shaft and unit", origin, ahead_mm);
  if (behind_mm < 5 || behind_mm > 400) {
    throw InputError("{}: the instrument is {:.3g} mm long, not 5 to 400; check unit and shaft", origin, behind_mm);
  }
  if (gap_mm > 0.6F) throw InputError("{}: the tip lies {:.3g} mm from the mesh; check tip", origin, gap_mm);
}

template <class Item>
std::string hash_items(const std::vector<Item>& items) {
  return sha256({reinterpret_cast<const char*>(items.data()), std::span(items).size_bytes()});
}

bool is_built_in_rig(const std::string& name) { return std::ranges::contains(asset_names("rigs"), name); }

Config load_rig(const std::string& name_or_path) { return load_config(rig_table(), "rigs", {name_or_path, {}}); }

/// Changes when a rig file or its mesh is edited, as between two simulators of one Python process.
std::string compute_rig_key(const std::string& name_or_path) {
  if (is_built_in_rig(name_or_path)) return name_or_path;
  const Json rules = rules_in_force(rig_table(), load_rig(name_or_path));
  const std::string mesh = rules.at("mesh");
  return rules.dump() + (fs::is_regular_file(mesh) ? sha256_of_file(mesh) : "");
}

ToolModel build(const std::string& origin) {
  const Config config = load_rig(origin);
  const auto rig = draw_settings<Rig>(config, Key{});
  if (rig.mesh.empty()) throw InputError("{}: must name its mesh", origin);
  if (rig.unit == LengthUnit::unstated) throw InputError("{}: must give its unit: um, mm, cm, m or inch", origin);
  const auto parts = is_built_in_rig(origin) ? parse_obj(std::string(asset("instruments/" + rig.mesh)), rig.mesh)
                                             : read_mesh(rig.mesh);
  std::vector<std::string> names;
  names.reserve(parts.size());
  for (const MeshPart& part : parts) names.push_back(part.name);
  for (const std::string& jaw : {rig.jaw_a, rig.jaw_b}) {
    if (rig.jaw_a != rig.jaw_b && !std::ranges::contains(names, jaw)) {
      throw InputError("{}: the mesh has no part {:?} for a jaw (it has: {})", origin, jaw, fmt::join(names, ", "));
    }
  }

  const float mm_per_unit = std::array{0.0F, 0.001F, 1.0F, 10.0F, 1000.0F, 25.4F}.at(static_cast<size_t>(rig.unit));
  const mat3 to_tool = tool_from_mesh(rig, mm_per_unit, origin);
  ToolModel model;
  model.shaft_diameter_mm = rig.shaft_diameter * mm_per_unit;
  if (config.contains("jaws.hinge")) {
    model.hinge_mm = (to_tool * (to_vec3(rig.hinge) - to_vec3(rig.tip))).z;
    if (model.hinge_mm < 0.5F)
      throw InputError("{}: jaws.hinge must lie at least 0.5 mm up the shaft from the tip", origin);
  }
  for (const MeshPart& part : parts) add_part(model, part, to_tool, rig);
  check_proportions(model, origin);
  for (ToolModel::Vertex& vertex : model.vertices) vertex.normal /= length(vertex.normal) + 1e-20F;
  for (const float z_mm : {4.1F, 6.1F, 8.6F, 11.5F, 15.0F, 19.0F}) slice_at(model, z_mm);
  model.sha256 = sha256(fmt::format("{} {} {} {}", hash_items(model.vertices), hash_items(model.triangles),
                                    model.hinge_mm, model.shaft_diameter_mm));
  return model;
}

}  // namespace

const SettingsTable& rig_table() {
  static const SettingsTable table = draw_settings<Rig>({}, Key{}).table();
  return table;
}

std::shared_ptr<const ToolModel> load_tool(const std::string& name_or_path) {
  static Cache<std::string, ToolModel> tools(64);
  return tools.get(compute_rig_key(name_or_path), [&] { return build(name_or_path); });
}

}  // namespace vitreo
