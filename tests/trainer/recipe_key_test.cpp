#include "trainer/recipe_key.h"

#include "tests/support/changed_setting.h"
#include "tests/support/scratch.h"
#include "tests/support/toy_job.h"
#include "trainer/engine/checkpoint_key.h"

namespace vitreo {
namespace {

Json compute_key_of(const Config& config) { return compute_recipe_key(draw_settings<Recipe>(config, Key())); }

TEST(RecipeKey, EverySettingChangesItOrIsDeclaredIrrelevant) {
  const auto get_checkpoint_path = [](const Config& config) {
    const TrainingJob job{draw_settings<Recipe>(config, Key())};
    return CheckpointKey(job, Json::object(), "no_such_setting").get_path("stage");
  };
  const Json defaults = draw_settings<Recipe>({}, Key()).drawn();
  for (const Setting& setting : recipe_table()) {
    const Config changed = {{setting.key, make_changed_value(setting, defaults.at(setting.key), "changed")}};
    const bool is_irrelevant = std::ranges::contains(kIrrelevantSettings, setting.key);
    EXPECT_EQ(compute_key_of(changed) == compute_key_of({}), is_irrelevant) << setting.key;
    EXPECT_EQ(get_checkpoint_path(changed) == get_checkpoint_path({}), is_irrelevant || setting.key == "data.memory_gb")
        << setting.key;
  }
}

TEST(RecipeKey, HasTheContentsOfEveryInputAndNotItsPath) {
  const Scratch scratch;
  std::vector<std::string> settings = {"model.image_weights", "model.text_weights", "vidlm.language_model"};
  for (const Setting& setting : recipe_table()) {
    if (setting.type == SettingType::path) settings.push_back(setting.key);
  }
  for (const std::string& setting : settings) {
    const auto write_and_compute_key = [&](const std::string& directory, const std::string& weights) {
      const fs::path path = scratch.write(directory + "/model.safetensors", weights);
      return compute_key_of({{setting, (setting == "model.peskavlp" ? path : path.parent_path()).string()}});
    };
    const Json key = write_and_compute_key("first", "weights");
    EXPECT_EQ(write_and_compute_key("moved", "weights"), key) << setting;
    EXPECT_NE(write_and_compute_key("first", "other weights"), key) << setting;
  }
}

TEST(RecipeKey, SharedCheckpointsFollowTheContentsOfLocalWeights) {
  const Scratch scratch;
  fs::copy("tests/fixtures/models/resnet", scratch / "resnet");
  ToySource source(2);
  const auto train_and_count_checkpoints = [&](const std::string& name) {
    TrainingJob job = toy_job(source, scratch / name,
                              {"stage_a={steps: 1, batch: 8}", "stage_b.steps=0", "stage_c.steps=0",
                               fmt::format("model.image_weights={}", scratch / "resnet")});
    job.checkpoints = scratch / "shared";
    fs::create_directories(job.folder);
    Trainer(job).train();
    return std::ranges::count_if(fs::directory_iterator(job.checkpoints), [](const fs::directory_entry& entry) {
      return entry.path().filename().string().starts_with("stage_a-") && entry.path().extension() == ".safetensors";
    });
  };
  EXPECT_EQ(train_and_count_checkpoints("first"), 1);
  EXPECT_EQ(train_and_count_checkpoints("second"), 1);
  scratch.write("resnet/config.json", R"({"pretrained_cfg": {"mean": [0.5, 0.5, 0.5]}})");
  EXPECT_EQ(train_and_count_checkpoints("third"), 2);
}

}  // namespace
}  // namespace vitreo
