#include "trainer/recipe.h"

namespace vitreo {

const SettingsTable& recipe_table() {
  static const SettingsTable table = draw_settings<Recipe>({}, Key{}).table();
  return table;
}

Config load_recipe(const ConfigChoice& choice) { return load_config(recipe_table(), "recipes", choice); }

}  // namespace vitreo
