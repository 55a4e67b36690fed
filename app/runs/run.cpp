#include "app/runs/run.h"

#include "core/assets.h"
#include "core/error.h"
#include "core/sealed_json.h"

namespace vitreo {

void Run::write() const {
  write_sealed_json(folder / "run.json", kFormatVersion,
                    {{"vitreo_version", version()},
                     {"seed", seed},
                     {"phases", phases},
                     {"held_out", held_out},
                     {"sampling", sampling},
                     {"notes", notes},
                     {"training", training},
                     {"baselines", baselines},
                     {"capabilities", capabilities},
                     {"fingerprints_sha256", fingerprints_sha256},
                     {"trained_eyes", trained_eyes}});
}

bool Run::is_whole(const fs::path& folder) { return fs::exists(folder / "run.json"); }

Run Run::read(const fs::path& folder) {
  if (fs::exists(folder / "fold1"))
    throw InputError("{}: holds a run for each fold; name one, such as {}", folder, folder / "fold1");
  if (!is_whole(folder)) {
    throw InputError(
        "{}: {}", folder,
        fs::exists(folder / "config.yaml") ? "is unfinished; run the command that trained it again" : "no such run");
  }
  const fs::path path = folder / "run.json";
  const Json record = read_sealed_json(path, kFormatVersion, "the record of a Vitreo run", Seal::if_present);
  Config config = load_recipe({(folder / "config.yaml").string(), {}});
  // Runs from before version 0.6 averaged grey levels.
  config.try_emplace("input.scan_range_db", 0);
  try {
    return {folder,
            draw_settings<Recipe>(config, Key{}),
            record.at("seed"),
            record.at("phases"),
            record.at("trained_eyes"),
            record.at("baselines"),
            record.at("held_out"),
            record.value("sampling", Sampling{}),
            record.value("notes", std::vector<std::string>{}),
            record.value("training", Json::object()),
            record.value("capabilities", Json()),
            record.value("fingerprints_sha256", "")};
  } catch (const Json::exception& error) {
    throw InputError("{}: {}", path, error.what());
  }
}

void Run::adjust(const std::vector<std::string>& sets, const std::vector<std::string>& allowed) {
  Config config = recipe.drawn().get<Config>();
  // Where a run was trained says nothing about this machine.
  config.erase("device");
  for (const auto& [key, value] : load_recipe({"demo", sets})) {
    if (!std::ranges::contains(allowed, key))
      throw InputError("--set {}: this command takes only {}", key, fmt::join(allowed, ", "));
    config[key] = value;
  }
  recipe = draw_settings<Recipe>(config, Key{});
  check_prompts();
}

void Run::check_prompts() const {
  if (recipe.prompts.size() != phases.size())
    throw InputError("prompts: has {} sentences for the phases {}", recipe.prompts.size(), fmt::join(phases, ", "));
}

}  // namespace vitreo
