#pragma once

#include <regex>

#include "core/error.h"
#include "trainer/data/data_loader.h"
#include "trainer/engine/loop.h"
#include "trainer/models/device.h"
#include "trainer/recipe_key.h"
#include "trainer/trainer.h"

namespace vitreo {

/// All that has gone into a result so far. Results are named after it, so runs share those that they have in common.
class CheckpointKey {
 public:
  /// Starts with `inputs` and every setting, except those whose keys start with a match of the regular expression
  /// `deferred`. Only later stages read those, and add them with `add_settings`.
  CheckpointKey(const TrainingJob& job, Json inputs, const std::string& deferred)
      : job_(&job), settings_(compute_recipe_key(job.recipe)), inputs_(std::move(inputs)) {
    add_settings(fmt::format("(?!data\\.memory_gb|{})", deferred));  // the budget of the caches changes no result
  }

  void add(const std::string& name, const Json& value) { inputs_[name] = value; }

  /// Adds the recipe's settings whose keys start with a match of this regular expression.
  void add_settings(const std::string& starts) {
    const std::regex pattern(starts);
    for (const auto& [key, value] : settings_.items()) {
      if (std::regex_search(key, pattern, std::regex_constants::match_continuous)) add(key, value);
    }
  }

  fs::path get_path(const std::string& name, const std::string& extension = "") const {
    return job_->checkpoints / (name + '-' + sha256(inputs_.dump()).substr(0, 12) + extension);
  }

  /// A stage of the job, whose checkpoint's name starts with `stem`.
  StageRun make_stage(const std::string& name, const std::string& stem, const Schedule& schedule) const {
    return {name,
            schedule,
            Key(job_->seed).child(name),
            get_path(stem, ".safetensors"),
            job_->folder / "log.jsonl",
            job_->recipe.checkpoint_every_s,
            job_->recipe.validation.checks,
            job_->recipe.optimiser,
            get_prefetch_count(job_->recipe.data, get_training_device(job_->recipe.device))};
  }

 private:
  const TrainingJob* job_;
  Json settings_;
  Json inputs_;
};

}  // namespace vitreo
