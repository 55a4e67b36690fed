#include "trainer/recipe_key.h"

#include <set>

#include "core/cache.h"
#include "core/error.h"
#include "trainer/trainer.h"

namespace vitreo {
namespace {

/// Text settings that take a Hugging Face name or a path.
constexpr std::array kPretrainedModelSettings = {"model.image_weights", "model.text_weights", "vidlm.language_model"};

/// Weights may have many gigabytes, and a sweep asks for each variant, so a file is read again only if it has changed.
std::string hash_weights_file(const fs::path& path) {
  static Cache<std::string, std::string> checksums(256);
  const std::string id = fmt::format("{} {} {}", fs::canonical(path), fs::file_size(path),
                                     fs::last_write_time(path).time_since_epoch().count());
  return *checksums.get(id, [&] { return sha256_of_file(path); });
}

/// Hidden entries, such as .git and .cache, are no part of a model.
std::string hash_directory(const fs::path& directory) {
  std::string listing;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(directory), {})) {
    if (!path.filename().string().starts_with('.'))
      listing += fmt::format("{} {}\n", path.filename(), fs::exists(path) ? hash_pretrained_model(path) : "");
  }
  return sha256(listing);
}

/// What a stage takes from a run: its weights, and its record of phases, sampling and training eyes.
std::string hash_parent_run(const fs::path& run) {
  std::string checksums;
  for (const fs::path& path : {weights_of(run), run / "run.json"})
    checksums += fs::is_regular_file(path) ? hash_weights_file(path) : "";
  return sha256(checksums);
}

}  // namespace

std::string hash_pretrained_model(const std::string& name_or_path) {
  if (fs::is_directory(name_or_path)) return hash_directory(name_or_path);
  return fs::is_regular_file(name_or_path) ? hash_weights_file(name_or_path) : name_or_path;
}

Json compute_recipe_key(const Recipe& recipe) {
  Json key = Json::object();
  for (const Setting& setting : recipe.table()) {
    if (std::ranges::contains(kIrrelevantSettings, setting.key)) continue;
    Json& value = key[setting.key] = recipe.drawn().at(setting.key);
    const bool is_input =
        setting.type == SettingType::path || std::ranges::contains(kPretrainedModelSettings, setting.key);
    if (!is_input || value.get_ref<const std::string&>().empty()) continue;
    const std::string path = value;
    value = setting.key.ends_with(".from") ? hash_parent_run(path) : hash_pretrained_model(path);
  }
  return key;
}

}  // namespace vitreo
