#include "sim/scene.h"

#include "core/assets.h"
#include "sim/surgery/instruments/rig.h"

namespace vitreo {

OctDevice OctSettings::with_its_defaults(OctDevice chosen) const {
  if (chosen == OctDevice::rescan) return chosen;
  static const auto kDefaults = [] {
    std::map<OctDevice, Config> defaults;
    for (const std::string& name : asset_names("devices"))
      defaults[from_name<OctDevice>(name).value()] = load_config(scene_table(), "devices", {name, {}});
    return defaults;
  }();
  usually(kDefaults.at(chosen));
  return chosen;
}

const SettingsTable& scene_table() {
  static const SettingsTable table = draw_settings<Scene>({{"oct.device", "rescan"}}, Key{}).table();
  return table;
}

Config load_scene(const ConfigChoice& choice) { return load_config(scene_table(), "scenes", choice); }

Config remove_mask_streams(Config scene) {
  std::vector<std::string> streams = rules_in_force(scene_table(), scene).at("output.streams");
  std::erase_if(streams, [](const std::string& name) { return is_mask(from_name<Stream>(name).value()); });
  scene["output.streams"] = streams;
  return scene;
}

Json hash_scene_inputs(const Config& scene) {
  Json checksums = Json::object();
  for (const Setting& setting : scene_table()) {
    if (setting.type != SettingType::path || !scene.contains(setting.key)) continue;
    if (const std::string path = scene.at(setting.key); !path.empty())
      checksums[setting.key] = setting.key.ends_with("_rig") ? load_tool(path)->sha256 : sha256_of_file(path);
  }
  return checksums;
}

Json compute_scene_key(const Config& scene) {
  Json key = scene;
  if (const Json checksums = hash_scene_inputs(scene); !checksums.empty()) key.update(checksums);
  return key;
}

Key sequence_key(uint64_t seed, size_t index) { return Key{seed}.child("sequence", index); }

Scene draw_scene(const Config& config, Key sequence) {
  return draw_settings<Scene>(config, sequence.child("settings"));
}

}  // namespace vitreo
