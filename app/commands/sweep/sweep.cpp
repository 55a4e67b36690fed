#include "app/commands/sweep/sweep.h"

#include "app/commands/inference/evaluate.h"
#include "app/commands/sweep/experiment.h"
#include "app/commands/train/train.h"
#include "app/runs/run_summary.h"
#include "core/assets.h"
#include "core/error.h"
#include "core/file_lock.h"
#include "core/gpu/device_lease.h"
#include "core/log.h"
#include "core/output_folder.h"
#include "core/ranks.h"
#include "eval/report/comparison.h"
#include "sim/scene.h"
#include "trainer/diverged.h"

namespace vitreo {
namespace {

/// Every run is scored on the same live eyes.
constexpr uint64_t kTestSeed = 0;

/// A name that is safe as a folder's. A checksum keeps those apart that had to be changed.
std::string folder_name(const std::string& name) {
  std::string safe = name.substr(0, 80);
  std::ranges::replace_if(safe, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '-'; }, '_');
  return safe == name && !name.empty() ? safe : safe + '-' + sha256(name).substr(0, 6);
}

class Sweep {
 public:
  explicit Sweep(const SweepOptions& options)
      : options_(options), experiment_(read_experiment(options.experiment, options.data)) {}

  /// Refuses whatever it can before any work starts, and returns all that decides the results.
  Json check() const {
    Json job = {{"vitreo_version", version()}, {"seeds", experiment_.seeds}};
    std::optional<int> test_sequences;
    for (const Experiment::Variant& variant : experiment_.variants) {
      try {
        const Json& training = job["variants"][variant.name] =
            describe_training(training_of(variant, experiment_.seeds[0]));
        if (training["recipe"]["data.folds"] != 1) throw InputError("data.folds: a sweep varies its seeds instead");
        if (test_sequences.value_or(training["recipe"]["data.test_sequences"]) !=
            training["recipe"]["data.test_sequences"])
          throw InputError("data.test_sequences: must be the same for all variants");
        test_sequences = training["recipe"]["data.test_sequences"];
      } catch (const InputError& error) {
        throw InputError("variant {}: {}", variant.name, error.what());
      }
    }
    for (const Experiment::Domain& domain : experiment_.domains)
      job["test"][domain.name] = is_live(domain.data) ? compute_scene_key(live_scene(domain.data, domain.scene_sets))
                                                      : open_dataset(domain.data).source->get_metadata();
    return job;
  }

  /// With `wait`, it waits for the runs that other processes have; without, it passes them over.
  void work(bool wait) {
    for (const uint64_t seed : experiment_.seeds) {
      for (const Experiment::Variant& variant : experiment_.variants) {
        const TrainOptions training = training_of(variant, seed);
        fs::create_directories(training.out.parent_path());
        const FileLock lock(training.out.parent_path() / fmt::format(".{}.lock", seed), wait);
        if (!lock.is_held() || fs::exists(training.out / "scores.json") || diverged_.contains(training.out)) continue;
        log("{}, seed {}", variant.name, seed);
        const Stopwatch watch;
        try {
          train(training);
        } catch (const Diverged& error) {
          log_line(error.what());
          diverged_.insert(training.out);
          continue;
        }
        Json scores = {{"domains", score(training)}};
        scores["seconds"] = watch.seconds();
        write_json(training.out / "scores.json", scores);
      }
    }
  }

  void report() const {
    Comparison comparison{options_.experiment.name_or_path, {}};
    for (const Experiment::Variant& variant : experiment_.variants) {
      for (const uint64_t seed : experiment_.seeds) {
        const fs::path run = training_of(variant, seed).out;
        if (diverged_.contains(run)) continue;
        const Json scores = read_json(run / "scores.json");
        for (const auto& [domain, metrics] : scores.at("domains").items())
          comparison.results.push_back({variant.name, seed, domain, variant.method, metrics, scores.at("seconds")});
      }
    }
    if (!comparison.results.empty()) write_comparison(options_.out, comparison);
    if (!diverged_.empty())
      throw Failure("these runs diverged, and are left out of the results: {}", fmt::join(diverged_, ", "));
  }

 private:
  TrainOptions training_of(const Experiment::Variant& variant, uint64_t seed) const {
    TrainOptions training{{experiment_.recipe, variant.sets},
                          options_.out / "runs" / folder_name(variant.name) / fmt::format("seed{}", seed),
                          variant.data,
                          seed};
    if (!std::ranges::all_of(variant.data, is_live)) training.split = options_.split;
    training.shared = options_.out / "shared";
    return training;
  }

  /// Of a dataset that some variant trains on, all are scored on the part that it holds out with this seed.
  DatasetSubset open_domain(const Experiment::Domain& domain, const Run& run) const {
    if (is_live(domain.data)) {
      return open_live(domain.name, live_scene(domain.data, domain.scene_sets), kTestSeed, "test",
                       run.recipe.data.test_sequences, options_.out / "shared");
    }
    for (const Experiment::Variant& variant : experiment_.variants) {
      if (std::ranges::contains(variant.data, domain.data))
        return held_out_of(training_of(variant, run.seed), domain.data);
    }
    return open_dataset(domain.data);
  }

  Json score(const TrainOptions& training) const {
    Run run = Run::read(training.out);
    run.recipe.device = recipe_of(training).device;
    Json scores;
    for (const Experiment::Domain& domain : experiment_.domains) {
      const DatasetSubset subset = open_domain(domain, run);
      refuse_trained_eyes(run, subset);
      const fs::path folder = training.out / "tests" / folder_name(domain.name);
      scores[domain.name] = write_results(folder, predict_and_tally(folder, run, {subset}), run.phases, facts_of(run));
    }
    return scores;
  }

  const SweepOptions& options_;
  Experiment experiment_;
  std::set<fs::path> diverged_;
};

}  // namespace

void sweep(const SweepOptions& options) {
  std::optional<cuda::DeviceLease> lease;
  if (!cuda::list_devices().empty()) {
    lease = cuda::lease_device(cuda::list_devices(), fs::temp_directory_path());
    cuda::select_device(lease->index);
  }
  Sweep sweep(options);
  const auto out = claim_for_all_ranks(options.out, sweep.check(), OutputFolder::Sharing::with_the_same_job);
  // Each rank takes whole runs, as processes that were started by hand do.
  ranks::work_alone();
  for (const bool wait : {false, true}) sweep.work(wait);
  const FileLock one_at_a_time(options.out / ".report.lock");
  sweep.report();
}

}  // namespace vitreo
