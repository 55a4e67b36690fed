#include "core/assets.h"
#include "sim/surgery/instruments/mesh_file.h"
#include "sim/surgery/instruments/tool.h"
#include "tests/support/scratch.h"

namespace vitreo {
namespace {

/// The built-in forceps as an STL file in metres, lying along -x with its tip at (1, 2, 3) mm and its jaws along z.
std::string forceps_as_stl() {
  std::string stl = "solid forceps\n";
  for (const MeshPart& part : parse_obj(std::string(asset("instruments/ilm_forceps.obj")), "")) {
    for (const glm::uvec3 triangle : part.triangles) {
      stl += "facet normal 0 0 1\nouter loop\n";
      for (int corner = 0; corner < 3; ++corner) {
        const vec3 p = part.positions[triangle[corner]];
        stl += fmt::format("vertex {:.8f} {:.8f} {:.8f}\n", (1 - p.z) / 1000, (2 + p.y) / 1000, (3 + p.x) / 1000);
      }
      stl += "endloop\nendfacet\n";
    }
  }
  return stl + "endsolid forceps\n";
}

Tool forceps_with(const std::vector<std::string>& sets) {
  return {Instrument::forceps, draw_scene(load_scene({"standard", sets}), Key())};
}

/// The width of a tool across its jaws, near the tip or up the shaft.
float width_mm(const Tool& tool, float closure, float from_mm, float to_mm) {
  const PosedTool posed(tool, vec3(0), vec3(5, 0, 20), 0, closure);
  float most_mm = 0;
  for (const ToolModel::Vertex& vertex : tool.model->vertices) {
    if (vertex.position_mm.z >= from_mm && vertex.position_mm.z <= to_mm)
      most_mm = std::max(most_mm, 2 * posed.place(vertex).y);
  }
  return most_mm;
}

TEST(Instruments, GaugesAndJawsHaveTheirSizes) {
  for (const auto& [gauge, diameter_mm] : {std::pair(23, 0.64), std::pair(25, 0.51), std::pair(27, 0.41)}) {
    const Tool tool = forceps_with({fmt::format("instruments={{gauge: {}, jaw_opening_mm: 0.8}}", gauge)});
    EXPECT_NEAR(width_mm(tool, 1, 5, 40), diameter_mm, 0.005);
    EXPECT_NEAR(width_mm(tool, 0, 0, 0.01) - width_mm(tool, 1, 0, 0.01), 0.8, 0.001);
  }
}

TEST(Instruments, AMeshInAnotherFormatAndFrameGivesTheSameTool) {
  const Scratch scratch;
  scratch.write("mine.stl", forceps_as_stl());
  const fs::path rig = scratch.write("mine.yaml",
                                     "mesh: mine.stl\nunit: m\ntip: [0.001, 0.002, 0.003]\nshaft: [-1, 0, 0]\n"
                                     "jaws: {hinge: [-0.0013, 0.002, 0.003], opening: [0, 0, 1]}");
  const Tool mine = forceps_with({"instruments.forceps_rig=" + rig.string()});
  const Tool built_in = forceps_with({"instruments={gauge: 25, forceps: ilm}"});
  for (const float closure : {0.0F, 1.0F})
    EXPECT_NEAR(width_mm(mine, closure, -1, 0.01), width_mm(built_in, closure, -1, 0.01), 0.002);
  EXPECT_NEAR(width_mm(mine, 0, 5, 40), 0.51, 0.002);
}

TEST(Instruments, TheBuffersOfAGltfFileStayInItsFolderAndWithinTheLimit) {
  const Scratch scratch;
  const std::array<float, 9> corners = {0, 0, 0, 1, 0, 0, 0, 2, 0};
  for (const char* name : {"outside.bin", "mesh/beside.bin", "mesh/huge.bin"})
    scratch.write(name, {reinterpret_cast<const char*>(corners.data()), sizeof corners});
  fs::resize_file(scratch / "mesh/huge.bin", size_t{65} << 20U);
  const auto read_with = [&](const std::string& buffer) {
    return read_mesh(scratch.write("mesh/one.gltf", R"({"asset": {"version": "2.0"}, "scene": 0,
        "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri": ")" +
                                                        buffer + "\"}]}"));
  };
  EXPECT_EQ(read_with("beside.bin").at(0).positions.at(2).y, 2);
  EXPECT_THAT(refusal([&] { read_with("../outside.bin"); }), HasSubstr("outside its folder"));
  EXPECT_THAT(refusal([&] { read_with("huge.bin"); }), HasSubstr("over the limit of 64 MiB"));
}

TEST(Instruments, ABrokenMeshOrRigIsRefusedWithTheReason) {
  const Scratch scratch;
  scratch.write("good.obj", asset("instruments/ilm_forceps.obj"));
  scratch.write("empty.obj", "v 0 0 0\n");
  scratch.write("wild.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n");
  scratch.write("noise.glb", "not a mesh");
  const std::map<std::string, std::string> cases = {
      {"unit: mm", "must name its mesh"},
      {"mesh: good.obj", "must give its unit"},
      {"mesh: gone.obj\nunit: mm", "No such file"},
      {"mesh: empty.obj\nunit: mm", "has no faces"},
      {"mesh: wild.obj\nunit: mm", "a face names a vertex"},
      {"mesh: noise.glb\nunit: mm", "not a mesh that can be read"},
      {"mesh: good.obj\nunit: m", "mm long"},
      {"mesh: good.obj\nunit: mm\nshaft: [0, 0, -1]", "past the tip"},
      {"mesh: good.obj\nunit: mm\ntip: [3, 0, 0]", "from the mesh"},
      {"mesh: good.obj\nunit: mm", "must give jaws.hinge"},
      {"mesh: good.obj\nunit: mm\njaws: {a: left, b: jaw_b, hinge: [0, 0, 2]}", "no part \"left\""}};
  int number = 0;
  for (const auto& [rig, cause] : cases) {
    const fs::path path = scratch.write(fmt::format("rig{}.yaml", ++number), rig);
    EXPECT_THAT(refusal([&] { forceps_with({"instruments.forceps_rig=" + path.string()}); }), HasSubstr(cause)) << rig;
  }
}

}  // namespace
}  // namespace vitreo
