#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/files.h"
#include "core/settings/setting.h"

namespace vitreo {

/// The checked rules, by dotted key, that replace the usual ones of a settings table.
using Config = std::map<std::string, Json>;

/// What a user names on the command line: a preset or a YAML file, and any number of `key=value`.
struct ConfigChoice {
  std::string name_or_path;
  std::vector<std::string> sets;
};

/// Reads a preset from assets/`preset_folder` or a file, follows `extends`, then applies the `sets`. Presets joined by
/// plus signs apply in turn.
Config load_config(const SettingsTable& table, std::string_view preset_folder, const ConfigChoice& choice);

/// The presets that a name such as "tiny+shifted" stands for; none if it is a file's.
std::vector<std::string> presets_in(std::string_view name, std::string_view preset_folder);

/// So that a run finds the files that its settings name from any folder.
void make_paths_absolute(const SettingsTable& table, Config& config);

/// A built-in YAML file that holds data, not settings. All its scalars are text.
Json yaml_asset(std::string_view path);

/// Likewise, a user's file. An empty one is an empty mapping.
Json read_yaml(const fs::path& path);

/// Every key of the table with the rule in force, by dotted key.
Json rules_in_force(const SettingsTable& table, const Config& config);

/// The rules in force as YAML that `load_config` reads back, with each key's help as a comment.
std::string to_yaml(const SettingsTable& table, const Config& config);

/// The table in Markdown, for the reference pages.
std::string to_markdown(const SettingsTable& table);

}  // namespace vitreo
