#include "core/file_lock.h"
#include "core/ranks.h"
#include "trainer/engine/checkpoint_key.h"
#include "trainer/engine/loop.h"
#include "trainer/tasks/refinement.h"
#include "trainer/tasks/stages.h"
#include "trainer/trainer.h"
#include "trainer/weights/pretrained.h"
#include "trainer/weights/safetensors.h"

namespace vitreo {
namespace {

/// The settings that Stage A does not read.
constexpr const char* kSettingsAfterStageA =
    R"(stage_[bc]\.|presence\.|vidlm\.|prompts|data\.label_jitter_s|model\.(temporal_|refinements|dropout))";

/// The first window of the validation sources that are simulated, or of those that are not.
std::vector<TrainingPart> select_validation_parts(const TrainingJob& job, bool is_simulated) {
  std::vector<TrainingPart> parts = job.validation;
  std::erase_if(parts, [&](const TrainingPart& part) { return part.source->is_simulated() != is_simulated; });
  return select_first_window(job, parts);
}

/// Runs the stages of one job. The windows and their caches live as long as it does.
class StageSequence {
 public:
  using ValidatorFactory = std::function<Validator(SequenceSampler&)>;

  StageSequence(const TrainingJob& job, Model& model)
      : recipe_(job.recipe),
        model_(model),
        seed_key_(job.seed),
        checkpoint_key_(job, {{"seed", job.seed}, {"phases", job.phases}, {"inputs", job.inputs}},
                        kSettingsAfterStageA),
        context_(model, job.recipe),
        training_(job, job.training),
        real_validation_(job, select_validation_parts(job, false)),
        simulated_validation_(job, select_validation_parts(job, true)),
        instrument_negatives_(job, job.instrument_negatives) {}

  Json run() {
    Json record;
    record["stage_a"] = run_frame_stage("stage_a", recipe_.stage_a, make_video_text_task);
    record["stage_b"] = run_frame_stage("stage_b", recipe_.stage_b, make_oct_alignment_task);
    for (const Sight sight : std::views::keys(model_.temporal)) {
      const std::string name = sight == Sight::offline ? "stage_c" : "stage_c_online";
      record[name] =
          run_task(name, "stage_c", recipe_.stage_c, make_temporal_task(context_, training_, sight),
                   [&](SequenceSampler& sampler) { return make_temporal_validator(context_, sampler, sight); });
    }
    if (model_.is_detailed()) record["calibrated"] = calibrate();
    if (recipe_.stage_c.refine_s > 0) record["refinement"] = measure_refinement(context_, training_);
    if (recipe_.presence.steps > 0) run_presence_stage();
    return record;
  }

 private:
  /// A stage's checkpoint is named after all that went into it: the data, and its own and earlier settings.
  void add_to_checkpoint_key(const std::string& section) {
    checkpoint_key_.add_settings(section == "stage_c" ? "stage_c|data.label_jitter_s|model" : section);
  }

  /// Real videos choose the checkpoint if they give an error, and otherwise simulated ones do.
  Json run_task(const std::string& name, const std::string& section, const StageSettings& settings, Task task,
                const ValidatorFactory& make_validator) {
    add_to_checkpoint_key(section);
    std::vector<Validator> validators;
    for (SequenceSampler* sampler : {&real_validation_, &simulated_validation_}) {
      if (!sampler->is_empty()) validators.push_back(make_validator(*sampler));
    }
    if (!validators.empty()) {
      task.validate = [&] {
        const std::optional<double> error = validators.front()();
        return error || validators.size() == 1 ? error : validators.back()();
      };
    }
    return {{"steps", settings.steps},
            {"chosen_step", run_stage(checkpoint_key_.make_stage(name, name, settings), task)}};
  }

  /// A stage that is validated by its own losses.
  Json run_frame_stage(const std::string& name, const StageSettings& settings,
                       Task (*make_task)(TaskContext&, SequenceSampler&)) {
    return run_task(name, name, settings, make_task(context_, training_), [&](SequenceSampler& sampler) {
      return make_loss_validator(make_task(context_, sampler), seed_key_.child("validation"),
                                 recipe_.validation.batches);
    });
  }

  /// In a very short stage, momentum would carry the heads past their priors, so that they abstain on every frame.
  void run_presence_stage() {
    constexpr float kMinStepsAtFullRate = 100;
    Schedule schedule = recipe_.presence;
    schedule.learning_rate *= std::min(static_cast<float>(schedule.steps) / kMinStepsAtFullRate, 1.0F);
    add_to_checkpoint_key("presence");
    run_stage(checkpoint_key_.make_stage("presence", "presence", schedule),
              make_presence_task(context_, training_, instrument_negatives_));
  }

  /// Stored like a stage, since other threads would round it differently, and later stages are named after the model.
  bool calibrate() {
    const fs::path file = checkpoint_key_.get_path("intervals", ".safetensors");
    const auto writer_lock = ranks::on_first<FileLock>(checkpoint_key_.get_path("intervals", ".lock"));
    const Tensors spreads = {{"interval_spreads", model_.interval_spreads}};
    if (ranks::broadcast_flag(fs::exists(file))) {
      load_tensors(spreads, read_safetensors(file).tensors, file);
      return true;
    }
    if (!calibrate_intervals(context_, real_validation_) && !calibrate_intervals(context_, simulated_validation_))
      return false;
    if (ranks::is_root_rank()) write_safetensors(file, {spreads, {}});
    return true;
  }

  const Recipe& recipe_;
  Model& model_;
  Key seed_key_;
  CheckpointKey checkpoint_key_;
  TaskContext context_;
  SequenceSampler training_, real_validation_, simulated_validation_, instrument_negatives_;
};

}  // namespace

struct Trainer::Parts {
  explicit Parts(const TrainingJob& training_job) : job(training_job) {
    start_from(recipe.stage_a.from, {"image.", "text.", "presence."});
    start_from(recipe.stage_b.from, {"oct."});
    start_from(recipe.stage_c.from, {"temporal.", "online."});
    model.eval();
  }

  void start_from(const std::string& run, std::initializer_list<std::string> modules) const {
    if (run.empty()) return;
    const Tensors earlier = read_safetensors(weights_of(run)).tensors;
    for (const std::string& module : modules) {
      const Tensors own = under(state_of(model), module, module);
      const Tensors theirs = under(earlier, module, module);
      const bool is_optional = module == "online." || module == "presence.";
      if (!is_optional || (!own.empty() && !theirs.empty())) load_tensors(own, theirs, weights_of(run));
    }
  }

  const TrainingJob& job;
  const Recipe& recipe = job.recipe;
  const Key key{job.seed};
  Model model{
      recipe, std::ssize(job.phases),
      recipe.stage_a.from.empty() ? read_pretrained(recipe.model) : read_safetensors(weights_of(recipe.stage_a.from)),
      key.child("weights")};
};

Trainer::Trainer(const TrainingJob& job) : parts_(std::make_unique<Parts>(job)) {}
Trainer::~Trainer() = default;

Json Trainer::train() {
  const TrainingJob& job = parts_->job;
  log_device_once("Training", parts_->model.device());
  fs::create_directories(job.checkpoints);
  Json record = StageSequence(job, parts_->model).run();
  if (ranks::is_root_rank()) write_safetensors(weights_of(job.folder), parts_->model.stored());
  ranks::barrier();
  return record;
}

}  // namespace vitreo
