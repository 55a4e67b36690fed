#pragma once

#include <set>

#include "app/sources/sources.h"
#include "data/video/sampling.h"
#include "trainer/trainer.h"

namespace vitreo {

/// What a trained run's folder says about itself, in config.yaml and run.json.
struct Run {
  static constexpr int kFormatVersion = 1;

  fs::path folder;
  Recipe recipe;
  uint64_t seed;
  std::vector<std::string> phases;
  std::set<std::string> trained_eyes;  ///< Trained or chosen on, by this run or any that it started from.
  Json baselines;
  Json held_out;                    ///< The origin of each source's held-out part.
  Sampling sampling;                ///< How its real training videos became frames, and so how a new video does.
  std::vector<std::string> notes;   ///< What the data did not allow.
  Json training = Json::object();   ///< What was chosen and measured in training.
  Json capabilities;                ///< See `get_capabilities`.
  std::string fingerprints_sha256;  ///< Of the file that `write_trained_set` wrote; empty if there is none.

  /// run.json comes last, so a run that has one is whole.
  void write() const;
  static Run read(const fs::path& folder);
  static bool is_whole(const fs::path& folder);

  /// Applies the `device=...` and the like with which a command uses the run. Any other key is an InputError.
  void adjust(const std::vector<std::string>& sets, const std::vector<std::string>& allowed);

  /// Refuses a recipe that has not one prompt for each phase.
  void check_prompts() const;

  fs::path weights() const { return weights_of(folder); }
};

}  // namespace vitreo
