#include "core/assets.h"
#include "sim/scene.h"
#include "tests/support/changed_setting.h"
#include "tests/support/scratch.h"

namespace vitreo {
namespace {

class SceneKey : public testing::Test {
 protected:
  std::string write_rig(const std::string& directory, const std::string& extra_lines = "") const {
    scratch.write(directory + "/tool.obj", asset("instruments/cutter.obj"));
    return scratch.write(directory + "/rig.yaml", "mesh: tool.obj\nunit: mm\n" + extra_lines);
  }

  Scratch scratch;
};

TEST_F(SceneKey, EverySettingChangesIt) {
  const std::string rig = write_rig("rig");
  const Config defaults = draw_scene({}, Key()).drawn().get<Config>();
  const Json default_key = compute_scene_key(defaults);
  for (const Setting& setting : scene_table()) {
    Config changed = defaults;
    changed[setting.key] = make_changed_value(setting, defaults.at(setting.key), rig);
    EXPECT_NE(compute_scene_key(changed), default_key) << setting.key;
  }
}

TEST_F(SceneKey, HasTheContentsOfEveryInputAndNotItsPath) {
  for (const Setting& setting : scene_table()) {
    if (setting.type != SettingType::path) continue;
    const Json key = compute_scene_key({{setting.key, write_rig("first")}});
    EXPECT_EQ(compute_scene_key({{setting.key, write_rig("moved")}}), key) << setting.key;
    EXPECT_NE(compute_scene_key({{setting.key, write_rig("first", "shaft_diameter: 0.6\n")}}), key) << setting.key;
  }
}

TEST_F(SceneKey, ChangesWithTheMeshOfARig) {
  const Config scene = {{"instruments.cutter_rig", write_rig("rig")}};
  const Json key = compute_scene_key(scene);
  const std::string mesh(asset("instruments/cutter.obj"));
  scratch.write("rig/tool.obj", mesh.substr(0, mesh.rfind("\nf ") + 1));
  EXPECT_NE(compute_scene_key(scene), key);
}

}  // namespace
}  // namespace vitreo
