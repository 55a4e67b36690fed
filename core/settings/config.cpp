#include "core/settings/config.h"

#include <set>

#include "core/assets.h"
#include "core/error.h"
#include "core/files.h"
#include "core/settings/yaml_document.h"

namespace vitreo {
namespace {

constexpr size_t kFileLimitBytes = size_t{1} << 20U;
constexpr int kExtendsLimit = 16;

class Loader {
 public:
  Loader(const SettingsTable& table, std::string_view preset_folder) : table_(table), preset_folder_(preset_folder) {}

  void load(const std::string& name, const fs::path& beside, const std::string& named_at, int depth) {
    if (depth > kExtendsLimit) throw InputError("{}'extends' goes round in a circle at {}", named_at, name);
    if (++files_ > kExtendsLimit * kExtendsLimit) throw InputError("{}'extends' names too many files", named_at);
    const std::vector<std::string> presets = asset_names(preset_folder_);
    if (const auto parts = presets_in(name, preset_folder_); parts.size() > 1) {
      for (const std::string& part : parts) load(part, beside, named_at, depth);
      return;
    }
    const bool is_preset = std::ranges::contains(presets, name);
    const fs::path path = is_preset ? fs::path(name) : beside / name;
    if (!is_preset && !fs::exists(path)) {
      throw InputError("{}{}: no such file or preset; the nearest preset is '{}' (of: {})", named_at, path,
                       nearest(name, presets), fmt::join(presets, ", "));
    }
    const YamlDocument document(path.string());
    const YAML::Node root =
        document.parse(is_preset ? std::string(asset(fmt::format("{}/{}.yaml", preset_folder_, name)))
                                 : read_text(path, kFileLimitBytes));
    if (root.IsNull()) return;
    if (!root.IsMap()) throw InputError("{}: expected settings in the form 'key: value'", document.place(root));

    if (const YAML::Node parents = root["extends"]) {
      const Json written = document.to_json(parents);
      for (const Json& parent : written.is_array() ? written : Json::array({written})) {
        if (!parent.is_string()) throw InputError("{}: 'extends' takes presets or files", document.place(parents));
        load(parent, path.parent_path(), document.place(parents) + ": ", depth + 1);
      }
    }
    std::set<std::string> seen;
    read_section(document, root, "", seen);
  }

  void set(const std::string& assignment) {
    const size_t equals = assignment.find('=');
    const YamlDocument document = YamlDocument::option("--set");
    if (equals == std::string::npos) throw InputError("--set: expected key=value, not {:?}", assignment);
    std::set<std::string> seen;
    read_entry(document, std::string(trim(assignment.substr(0, equals))), "--set",
               document.parse(assignment.substr(equals + 1)), seen);
  }

  Config take() { return std::move(config_); }

 private:
  void read_section(const YamlDocument& document, const YAML::Node& section, const std::string& prefix,
                    std::set<std::string>& seen) {
    for (const auto& entry : section) {
      read_entry(document, prefix + entry.first.Scalar(), document.place(entry.first), entry.second, seen);
    }
  }

  void read_entry(const YamlDocument& document, const std::string& key, const std::string& place,
                  const YAML::Node& value, std::set<std::string>& seen) {
    const auto setting = std::ranges::find(table_, key, &Setting::key);
    if (setting != table_.end() || (key == "extends" && document.is_file())) {
      if (!seen.insert(key).second) throw InputError("{}: {} is given twice", place, key);
      if (setting == table_.end()) return;
      Json& rule = config_[key] = parse_rule(*setting, document.to_json(value), place);
      if (setting->type == SettingType::path && !rule.get<std::string>().empty()) {
        rule = (document.folder() / rule.get<std::string>()).string();
      }
      return;
    }
    const auto inside =
        std::ranges::find_if(table_, [&](const Setting& row) { return row.key.starts_with(key + '.'); });
    if (inside == table_.end()) {
      throw InputError("{}: unknown key {:?}; did you mean '{}'?", place, key, nearest_key(key, value.IsMap()));
    }
    if (value.IsMap()) {
      read_section(document, value, key + '.', seen);
    } else if (!value.IsNull()) {
      throw InputError("{}: {} is a section; set a key inside it, such as {}", place, key, inside->key);
    }
  }

  std::string nearest_key(const std::string& key, bool may_be_section) const {
    std::vector<std::string> names = {"extends"};
    for (const Setting& setting : table_) {
      if (setting.key.ends_with('.' + key)) return setting.key;
      names.push_back(setting.key);
      if (may_be_section) names.push_back(setting.key.substr(0, setting.key.rfind('.')));
    }
    // A key without its unit, such as procedure.duration, is nearer to its full name than to any shorter one.
    const auto longer =
        std::ranges::find_if(names, [&](const std::string& name) { return name.starts_with(key + '_'); });
    return longer != names.end() ? *longer : nearest(key, names);
  }

  const SettingsTable& table_;
  std::string_view preset_folder_;
  Config config_;
  int files_ = 0;
};

std::string allowed_values(const Setting& setting) {
  if (!setting.options.empty()) return fmt::format("{}", fmt::join(setting.options, ", "));
  if (setting.type == SettingType::point) return "[x, y, z]";
  if (setting.range.high > setting.range.low) return fmt::format("{} to {}", setting.range.low, setting.range.high);
  return setting.type == SettingType::flag ? "true, false" : name_of(setting.type);
}

}  // namespace

Config load_config(const SettingsTable& table, std::string_view preset_folder, const ConfigChoice& choice) {
  Loader loader(table, preset_folder);
  loader.load(choice.name_or_path, {}, "", 0);
  for (const std::string& assignment : choice.sets) loader.set(assignment);
  return loader.take();
}

std::vector<std::string> presets_in(std::string_view name, std::string_view preset_folder) {
  const std::vector<std::string> presets = asset_names(preset_folder);
  const auto parts = split(name, "+");
  if (!std::ranges::all_of(parts, [&](std::string_view part) { return std::ranges::contains(presets, part); }))
    return {};
  return {parts.begin(), parts.end()};
}

void make_paths_absolute(const SettingsTable& table, Config& config) {
  for (const Setting& setting : table) {
    const auto given = config.find(setting.key);
    if (setting.type == SettingType::path && given != config.end() && !given->second.get<std::string>().empty())
      given->second = fs::absolute(given->second.get<std::string>()).string();
  }
}

Json yaml_asset(std::string_view path) {
  const YamlDocument document{std::string(path)};
  return document.to_json(document.parse(std::string(asset(path))));
}

Json read_yaml(const fs::path& path) {
  const YamlDocument document{path.string()};
  const YAML::Node root = document.parse(read_text(path, kFileLimitBytes));
  return root.IsNull() ? Json::object() : document.to_json(root);
}

Json rules_in_force(const SettingsTable& table, const Config& config) {
  Json rules = Json::object();
  for (const Setting& setting : table) {
    const auto given = config.find(setting.key);
    rules[setting.key] = given == config.end() ? setting.usual : given->second;
  }
  return rules;
}

std::string to_yaml(const SettingsTable& table, const Config& config) {
  const Json rules = rules_in_force(table, config);
  std::string yaml;
  for (const Setting& setting : table) {
    yaml += fmt::format("{}: {}  # {}\n", setting.key, spell_rule(rules[setting.key]), setting.help);
  }
  return yaml;
}

std::string to_markdown(const SettingsTable& table) {
  std::string page;
  std::string section = ".";
  for (const Setting& setting : table) {
    const size_t dot = setting.key.find('.');
    if (const std::string name = dot == std::string::npos ? "general" : setting.key.substr(0, dot); name != section) {
      section = name;
      page += fmt::format("\n## {}\n\n{}| Key | Default | Allowed | Meaning |\n|---|---|---|---|\n", section,
                          setting.group.empty() ? "" : fmt::format("Group: `{}`.\n\n", setting.group));
    }
    page += fmt::format("| `{}` | `{}` | {} | {} |\n", setting.key, spell_rule(setting.usual), allowed_values(setting),
                        setting.help);
  }
  return page;
}

}  // namespace vitreo
