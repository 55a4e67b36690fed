#include "app/commands/reference.h"

#include <fmt/format.h>

#include "core/settings/schema.h"
#include "sim/scene.h"
#include "sim/surgery/instruments/rig.h"
#include "trainer/recipe.h"

namespace vitreo {

namespace {

const SettingsTable& table_of(SettingsKind kind) {
  return std::array{scene_table, recipe_table, rig_table}.at(static_cast<size_t>(kind))();
}

}  // namespace

std::string reference_schema(SettingsKind kind) {
  return to_schema(table_of(kind), "A Vitreo " + name_of(kind)).dump(1) + '\n';
}

std::string explained(SettingsKind kind, const ConfigChoice& choice) {
  const Config given = load_config(table_of(kind), name_of(kind) + 's', choice);
  // A scene's defaults follow its OCT device and its switches, so they stay comments: writing one down would fix it.
  const SettingsTable table = kind == SettingsKind::scene ? draw_scene(given, Key()).table() : table_of(kind);
  const std::string all = to_yaml(table, given);
  std::string yaml = "# Keys that are commented out have their defaults.\n";
  for (const std::string_view line : lines_of(all))
    yaml += fmt::format("{}{}\n", given.contains(std::string(line.substr(0, line.find(':')))) ? "" : "# ", line);
  return yaml;
}

std::string reference_page(SettingsKind kind) {
  return fmt::format(
      "# Settings of a {0}\n\n`vitreo settings {0}` prints this page. [Settings](settings.md) explains the "
      "notation.\n{1}",
      name_of(kind), to_markdown(table_of(kind)));
}

}  // namespace vitreo
