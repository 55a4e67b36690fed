#include "app/cli/command.h"
#include "app/commands/reference.h"
#include "core/error.h"

namespace vitreo::cli {

void add_settings(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("settings", "List every setting, with its default, range and meaning");
  const CLI::Option* kind =
      command.add_option("KIND", "scene, recipe or rig")->required()->check(CLI::IsMember(names_of<SettingsKind>()));
  const auto choice = std::make_shared<ConfigChoice>();
  CLI::Option* preset =
      command.add_option("PRESET", choice->name_or_path, "Prints this preset or file as YAML, every key explained");
  add_set_option(command, choice->sets);
  command.get_option("--set")->needs(preset);
  const CLI::Option* schema = command.add_flag("--schema", "Prints a JSON Schema, for editors")->excludes(preset);
  command.footer(
      "Examples:\n  vitreo settings scene shifted > mine.yaml\n  vitreo settings recipe --schema > recipe.schema.json");
  command.callback([=] {
    const SettingsKind chosen = from_name<SettingsKind>(kind->as<std::string>()).value_or(SettingsKind::scene);
    fmt::print("{}", *preset   ? explained(chosen, *choice)
                     : *schema ? reference_schema(chosen)
                               : reference_page(chosen));
  });
}

}  // namespace vitreo::cli
