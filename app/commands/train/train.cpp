#include "app/commands/train/train.h"

#include "app/commands/inference/evaluate.h"
#include "app/commands/preview.h"
#include "app/commands/qa/lessons.h"
#include "app/commands/train/dataset_statistics.h"
#include "app/commands/train/instrument_negatives.h"
#include "app/commands/train/phases.h"
#include "app/runs/held_out.h"
#include "app/runs/run_summary.h"
#include "app/sources/split.h"
#include "core/assets.h"
#include "core/error.h"
#include "core/log.h"
#include "core/output_folder.h"
#include "core/ranks.h"
#include "sim/scene.h"
#include "trainer/recipe_key.h"

namespace vitreo {
namespace {

/// What mends a diverging loss or a lack of memory may change until a run is whole. Earlier stages are then kept.
constexpr const char* kRemedies =
    R"(recipe/.*\.(learning_rate|batch|frames_at_once|tokens_at_once|recompute|memory_gb))";

/// A sweep stores a live source for its variants to share, unless it has more operations than this.
constexpr size_t kMaxSharedSequences = 1000;

/// A recipe with all that `train` needs beside it.
struct TrainingPlan {
  TrainOptions options;
  Config config;
  std::vector<std::string> scene_sets;

  Recipe recipe() const { return draw_settings<Recipe>(config, Key(options.seed).child("recipe")); }

  SplitRules split_rules(const TrainedSet& inherited) const {
    return {recipe().data, options.seed, scene_sets, options.split.empty() ? SplitFile() : SplitFile(options.split),
            inherited};
  }
};

bool has_stored_scans(const std::string& folder) {
  const DatasetSubset stored = open_dataset(folder);
  return std::ranges::any_of(stored.indices,
                             [&](size_t index) { return has_scans(*stored.source->get_sequence_info(index)); });
}

TrainingPlan make_training_plan(const TrainOptions& options) {
  TrainingPlan plan{options, {}, {}};
  std::vector<std::string>& data = plan.options.data;
  plan.scene_sets = take_scene_sets(plan.options.recipe.sets);
  plan.config = load_recipe(plan.options.recipe);
  make_paths_absolute(recipe_table(), plan.config);
  if (const std::string model = plan.recipe().vidlm.language_model; fs::is_directory(model))
    plan.config["vidlm.language_model"] = fs::absolute(model).string();
  // An inherited B-scan encoder needs its scans resized as before.
  if (const std::string parent = plan.recipe().stage_b.from; !parent.empty() && plan.recipe().stage_b.steps == 0)
    plan.config.try_emplace("input.scan_range_db", Run::read(parent).recipe.input.scan_range_db);
  const DataSettings settings = plan.recipe().data;
  if (data.empty() ||
      (settings.add_scene && std::ranges::none_of(data, is_live) && std::ranges::none_of(data, has_stored_scans)))
    data.push_back("live:" + settings.scene);
  check_scene_sets(plan.scene_sets, data);
  if (!settings.weights.empty() && settings.weights.size() != data.size())
    throw InputError("data.weights: has {} numbers for the {} sources {}", settings.weights.size(), data.size(),
                     fmt::join(data, ", "));
  if (settings.fold > settings.folds)
    throw InputError("data.fold: is {}, but data.folds is {}", settings.fold, settings.folds);
  return plan;
}

/// What decides a run's result. It may go on with another device or rhythm of checkpoints.
Json job_record(const Recipe& recipe, uint64_t seed, const Json& inputs) {
  return {{"vitreo_version", version()}, {"seed", seed}, {"recipe", compute_recipe_key(recipe)}, {"data", inputs}};
}

/// Gives `run` the sampling of the runs that its stages start from, and returns those runs.
std::vector<Run> inherit(Run& run) {
  std::vector<Run> earlier;
  for (const auto& [key, folder] : run.recipe.drawn().items()) {
    if (!key.ends_with(".from") || folder.get<std::string>().empty()) continue;
    const Run& parent = earlier.emplace_back(Run::read(folder.get<std::string>()));
    if (earlier.size() == 1) run.sampling = parent.sampling;
  }
  const auto pretrained = [](const ModelSettings& model) {
    return std::pair((model.image_weights + model.peskavlp).empty(), model.text_weights.empty());
  };
  if (!run.recipe.stage_a.from.empty() && pretrained(earlier[0].recipe.model) != pretrained(run.recipe.model)) {
    throw InputError(
        "stage_a.from: {} has other kinds of encoder; give model.image_weights and model.text_weights as it has them",
        earlier[0].folder);
  }
  return earlier;
}

TrainedSet merge_trained_sets(const std::vector<Run>& runs) {
  TrainedSet merged;
  for (const Run& run : runs) merged.merge(read_trained_set(run));
  return merged;
}

void choose_phases(Run& run, TrainingPlan& plan, const std::vector<Split>& splits) {
  std::vector<DatasetSubset> sources(splits.size());
  std::ranges::transform(splits, sources.begin(), &Split::train);
  run.phases = phases_to_learn(sources, run.notes);
  plan.config.try_emplace("prompts", default_prompts(run.phases));
  run.recipe = plan.recipe();
  run.check_prompts();
  if (const std::string& from = run.recipe.stage_c.from; !from.empty() && Run::read(from).phases != run.phases)
    throw InputError("stage_c.from: {} has other phases than {}", from, fmt::join(run.phases, ", "));
}

/// A live source larger than the window is a stream, whose length says nothing of its importance.
std::vector<double> get_source_weights(const DataSettings& data, const std::vector<Split>& splits) {
  if (!data.weights.empty()) return data.weights;
  std::vector<double> weights;
  for (const Split& split : splits) {
    const size_t count = split.train.indices.size();
    weights.push_back(is_live(split.train.name) && std::cmp_greater(count, data.window) ? 0
                                                                                        : static_cast<double>(count));
  }
  std::ranges::replace(weights, 0, std::max(std::ranges::fold_left(weights, 0.0, std::plus()), 1.0));
  return weights;
}

/// The training sequences that the stages can draw, in the order of their indices.
std::vector<TrainingPart> list_trained_sequences(const TrainingJob& job) {
  std::vector<TrainingPart> parts = select_sampled_sequences(job);
  for (TrainingPart& part : parts) std::ranges::sort(part.indices);
  return parts;
}

void record_trained_set(const TrainingJob& job, TrainedSet trained_set, Run& run) {
  for (const std::vector<TrainingPart>& parts : {list_trained_sequences(job), job.validation}) {
    for (const TrainingPart& part : parts) trained_set.add(*part.source, part.indices);
  }
  write_trained_set(trained_set, run);
}

/// Adds a source to the job, and its held-out part to the run.
void enlist(const Split& split, double weight, TrainingJob& job, Run& run) {
  const Json indices = {split.train.indices, split.validation.indices, split.test.indices};
  job.inputs.push_back(
      {{"about", compute_source_key(*split.train.source)}, {"indices_sha256", sha256(indices.dump())}});
  job.training.push_back({split.train.source.get(), split.train.indices, weight});
  if (!split.validation.indices.empty())
    job.validation.push_back({split.validation.source.get(), split.validation.indices, weight});
  if (!split.test.indices.empty())
    run.held_out.push_back(is_live(split.test.name) ? split.origin : describe_held_out(split.test, run.folder));
}

/// From here on, the job reads its live operations from disk.
void store_live_sources(const TrainingPlan& plan, std::vector<Split>& splits, TrainingJob& job) {
  for (Split& split : splits) {
    if (!is_live(split.train.name) || (!job.recipe.data.store && split.train.indices.size() > kMaxSharedSequences))
      continue;
    for (const auto& [side, parts, purpose] : {std::tuple(&split.train, &job.training, "train"),
                                               std::tuple(&split.validation, &job.validation, "validation")}) {
      const auto part = std::ranges::find(*parts, side->source.get(), &TrainingPart::source);
      if (part == parts->end()) continue;
      *side = open_live(side->name, live_scene(side->name, plan.scene_sets), job.seed, purpose, side->indices.size(),
                        job.checkpoints);
      part->source = side->source.get();
    }
  }
}

/// Each source has its weight's share of the lessons, so its videos may come several times, or only some of them.
std::vector<Lesson> lessons_of(const std::vector<TrainingPart>& parts, uint64_t seed) {
  std::vector<Lesson> lessons;
  double videos = 0;
  double weights = 0;
  for (const TrainingPart& part : parts) {
    videos += static_cast<double>(part.indices.size());
    weights += part.weight;
  }
  for (const TrainingPart& part : parts) {
    const std::vector<Lesson> own = lessons_about(*part.source, part.indices, Wordings::training, seed);
    for (int64_t i = 0; i < std::max(std::llround(videos * part.weight / weights), 1LL); ++i)
      lessons.push_back(own[i % own.size()]);
  }
  return lessons;
}

/// Making them reads every pretrained model.
struct Trainers {
  explicit Trainers(const TrainingJob& job) : stages(job) {
    if (job.recipe.answers_questions()) vidlm.emplace(job);
  }

  Trainer stages;
  std::optional<VidlmTrainer> vidlm;
};

void learn(TrainingJob& job, Trainers& trainers, Run& run) {
  if (ranks::is_root_rank()) {
    write_file(run.folder / "config.yaml", to_yaml(recipe_table(), run.recipe.drawn().get<Config>()));
    write_file(run.folder / "preview.png", contact_sheet(*job.training[0].source, job.training[0].indices[0]));
  }
  log("A training operation: {}", run.folder / "preview.png");
  DatasetStatistics statistics = compute_dataset_statistics(job);
  run.baselines = std::move(statistics.baselines);
  std::ranges::move(statistics.notes, std::back_inserter(run.notes));
  for (const std::string& note : run.notes) log_line(note);
  const std::vector<Lesson> lessons =
      trainers.vidlm ? lessons_of(list_trained_sequences(job), job.seed) : std::vector<Lesson>();
  if (trainers.vidlm && std::ranges::all_of(lessons, [](const Lesson& lesson) { return lesson.instructions.empty(); }))
    throw InputError("--data: has no questions, abstracts or keysteps for the language model to learn");
  run.capabilities = derive_capabilities(run.recipe, statistics.signals);
  DatasetSubset negatives;
  if (job.recipe.presence.steps > 0 && statistics.signals.signals.contains(Signal::instrument)) {
    negatives = open_instrument_negatives(job);
    job.instrument_negatives = {{negatives.source.get(), negatives.indices}};
  }
  run.training = trainers.stages.train();
  if (trainers.vidlm) run.training["vidlm"] = trainers.vidlm->train(lessons, lessons_of(job.validation, job.seed));
  if (ranks::is_root_rank()) run.write();
  ranks::barrier();
}

struct Trained {
  Run run;
  std::vector<Evaluation> evaluations;
  Json metrics;
};

/// `before_writing` is called once nothing more can be refused.
Trained train_one(TrainingPlan plan, const std::function<void()>& before_writing) {
  const TrainOptions& options = plan.options;
  Run run{options.out, plan.recipe(), options.seed, {}, {}, {}, Json::array()};
  const std::vector<Run> earlier = inherit(run);
  const TrainedSet inherited = merge_trained_sets(earlier);
  std::vector<Split> splits = open_splits(options.data, plan.split_rules(inherited));
  choose_phases(run, plan, splits);
  TrainingJob job{run.recipe, options.seed, run.phases, {}, {}, Json::array(), options.out};
  if (!options.shared.empty()) job.checkpoints = options.shared;
  std::vector<DatasetSubset> held_out;
  const std::vector<double> weights = get_source_weights(run.recipe.data, splits);
  for (size_t i = 0; i < splits.size(); ++i) {
    enlist(splits[i], weights[i], job, run);
    if (!splits[i].test.indices.empty()) held_out.push_back(splits[i].test);
  }
  const auto imported = std::ranges::find_if(
      splits, [](const Split& split) { return split.train.source->get_metadata().contains("sampling"); });
  if (imported != splits.end()) {
    run.sampling = imported->train.source->get_metadata()["sampling"];
  } else if (earlier.empty()) {
    run.sampling.short_side_px = std::max(run.sampling.short_side_px, run.recipe.input.image_px);
  }

  std::optional<Trainers> trainer;
  if (!Run::is_whole(options.out)) trainer.emplace(job);
  before_writing();
  const auto out = claim_for_all_ranks(options.out, job_record(run.recipe, options.seed, job.inputs),
                                       OutputFolder::Sharing::never, trainer ? kRemedies : "");
  if (trainer) {
    for (const auto& [split, part] : std::views::zip(splits, select_sampled_sequences(job))) {
      log("{}: {} operations to train on, {} to choose checkpoints and {} held out", split.train.name,
          part.indices.size(), split.validation.indices.size(), split.test.indices.size());
    }
    if (ranks::is_root_rank()) record_trained_set(job, inherited, run);
    if (run.recipe.data.store || !options.shared.empty()) store_live_sources(plan, splits, job);
    learn(job, *trainer, run);
    trainer.reset();
  }
  if (!ranks::is_root_rank()) return {run, {}, {}};
  Trained trained{Run::read(options.out), {}, {}};
  trained.run.recipe = run.recipe;
  if (held_out.empty() || !options.shared.empty()) return trained;
  trained.evaluations = predict_and_tally(options.out, trained.run, held_out);
  trained.metrics = write_results(options.out, trained.evaluations, run.phases, facts_of(trained.run));
  return trained;
}

/// Each stored video is scored by the one run that held it out.
Json cross_validate(const TrainingPlan& plan) {
  const int folds = plan.recipe().data.folds;
  std::optional<OutputFolder> out;
  std::vector<Evaluation> pooled;
  std::vector<std::string> phases;
  for (int fold = 1; fold <= folds; ++fold) {
    TrainingPlan one = plan;
    one.config["data.fold"] = fold;
    one.options.out /= fmt::format("fold{}", fold);
    Trained trained = train_one(one, [&] {
      if (!out && ranks::is_root_rank())
        out.emplace(plan.options.out, job_record(plan.recipe(), plan.options.seed, plan.options.data),
                    OutputFolder::Sharing::never, kRemedies);
      log("Fold {} of {}", fold, folds);
    });
    phases = trained.run.phases;
    for (Evaluation& evaluation : trained.evaluations) {
      const auto known = std::ranges::find(pooled, evaluation.source, &Evaluation::source);
      if (known != pooled.end()) {
        *known += evaluation;
      } else if (!is_live(evaluation.source)) {
        pooled.push_back(std::move(evaluation));
      }
    }
  }
  if (!ranks::is_root_rank()) return {};
  if (plan.recipe().answers_questions()) {
    TextScorer scorer({}, {});
    for (Evaluation& evaluation : pooled) evaluation.answer_scores = evaluation.examination.metrics(scorer);
  }
  return write_results(plan.options.out, pooled, phases,
                       {{"Runs", fmt::format("{0}/fold1 to {0}/fold{1}", plan.options.out, folds)},
                        {"Scoring", "Each operation is predicted by the run that held it out."}});
}

}  // namespace

Recipe recipe_of(const TrainOptions& options) { return make_training_plan(options).recipe(); }

Json describe_training(const TrainOptions& options) {
  const TrainingPlan plan = make_training_plan(options);
  Json sources = Json::array();
  for (const std::string& argument : plan.options.data) {
    sources.push_back(is_live(argument) ? compute_scene_key(live_scene(argument, plan.scene_sets))
                                        : Json{open_dataset(argument).source->get_metadata(),
                                               held_out_of(options, argument).indices});
  }
  Run run{options.out, plan.recipe()};
  inherit(run);  // refuses a parent that is no run
  if (!options.split.empty()) sources.push_back({{"split_sha256", sha256_of_file(options.split)}});
  return job_record(plan.recipe(), options.seed, sources);
}

DatasetSubset held_out_of(const TrainOptions& options, const std::string& dataset) {
  const TrainingPlan plan = make_training_plan(options);
  Run run{options.out, plan.recipe()};
  const TrainedSet inherited = merge_trained_sets(inherit(run));
  std::vector<std::string> stored = plan.options.data;
  std::erase_if(stored, is_live);
  return open_splits(stored, plan.split_rules(inherited)).at(std::ranges::find(stored, dataset) - stored.begin()).test;
}

Json train(const TrainOptions& options) {
  const TrainingPlan plan = make_training_plan(options);
  const DataSettings data = plan.recipe().data;
  return data.folds > 1 && data.fold == 0 ? cross_validate(plan) : train_one(plan, [] {}).metrics;
}

}  // namespace vitreo
