#include <torch/torch.h>

#include "core/file_lock.h"
#include "core/log.h"
#include "core/parallel/threads.h"
#include "core/ranks.h"
#include "trainer/data/worker_guard.h"
#include "trainer/engine/checkpoint_key.h"
#include "trainer/engine/loop.h"
#include "trainer/vidlm.h"
#include "trainer/vidlm/alignment.h"

namespace vitreo {
namespace {

constexpr size_t kVideosDescribedAtOnce = 16;
constexpr double kAlignmentWordDropout = 0.2;

/// The settings that the cached features do not depend on. `run` adds each before the first part that reads it, except
/// `recompute`, which changes no result.
constexpr const char* kDeferredVidlmSettings =
    R"(vidlm\.(finder\.|alignment\.|whole_video\.|clip\.|frames|frame_px|summaries|rank|system|video|alpha|)"
    "tokens_at_once|answer_tokens|stage_focus|fusion|recompute)";

std::string checksum_of(const std::vector<Lesson>& lessons) {
  std::string checksums;
  for (const Lesson& lesson : lessons) checksums += sha256(Json{lesson.index, lesson.instructions}.dump());
  return sha256(checksums);
}

/// One training of SurgVidLM.
class VidlmTrainingRun {
 public:
  VidlmTrainingRun(const TrainingJob& job, SurgVidLM& model, const std::vector<Lesson>& training,
                   const std::vector<Lesson>& validation)
      : job_(job),
        model_(model),
        training_(attach_caches(training)),
        validation_(attach_caches(validation)),
        checkpoint_key_(
            job, {{"encoders", sha256_of_file(weights_of(job.folder))}, {"language", model.language.fingerprint}},
            kDeferredVidlmSettings) {
    model.vision.cache_directory = checkpoint_key_.get_path("seen");
    checkpoint_key_.add("data", {job.seed, job.inputs, checksum_of(training), checksum_of(validation)});
  }

  Json run() {
    const VidlmSettings& settings = model_.settings;
    Json record;
    CheckpointKey finder_key = checkpoint_key_;
    record["finder"] = run_task(finder_key, "finder", settings.finder, list_finder_groups(training_),
                                list_finder_groups(validation_), std::bind_front(make_finder_task, std::cref(model_)));
    checkpoint_key_.add_settings("vidlm.(frame|summaries|rank)");
    const SurgVidLM::Skill& first = model_.skills[Focus::whole_video];
    if (first.projector && settings.summaries > 0 && settings.video) record["alignment"] = align(first.projector);
    checkpoint_key_.add_settings("vidlm.(system|video|alpha|tokens_at_once)");
    record["whole_video"] = run_phase(Focus::whole_video, settings.whole_video);

    for (const Tensor& parameter : first.adapters[0]->parameters()) parameter.requires_grad_(false);
    if (first.projector) load_tensors(state_of(*model_.skills[Focus::clip].projector), state_of(*first.projector), "");
    checkpoint_key_.add_settings("vidlm.(answer_tokens|stage_focus)");
    record["clip"] = run_phase(Focus::clip, settings.clip);
    return record;
  }

 private:
  using Groups = std::vector<ClipQaGroup>;
  using Videos = std::vector<QaVideo>;

  /// A video that comes several times has one cache.
  Videos attach_caches(const std::vector<Lesson>& lessons) {
    Videos videos;
    for (const Lesson& lesson : lessons) {
      const auto entry =
          caches_.try_emplace({lesson.source, lesson.index}, model_.vision, *lesson.source, lesson.index);
      videos.push_back({&lesson.instructions, &entry.first->second});
    }
    return videos;
  }

  /// Computes Stage A's features of the videos that the remaining steps draw, so that no step waits for them.
  void encode_videos(const EpochSampler& sampler, int64_t first_step, int64_t step_count) const {
    const std::vector<VideoFeatureCache*> videos = sampler.list_videos(first_step, step_count);
    Progress progress("Encoding", videos.size(), "videos");
    const auto encode = [&](size_t i) {
      const WorkerGuard guard(model_.vision.encoders->device());
      return videos[i]->get_frame_features();
    };
    prefetch_ordered(0, videos.size(), get_thread_budget(), encode, [&](size_t, const Tensor&) { progress.advance(); });
  }

  Json align(const std::shared_ptr<Projector>& projector) {
    const auto list_all_groups = [](const Videos& videos) {
      Groups groups = list_groups(videos, Focus::clip);
      groups.append_range(list_groups(videos, Focus::whole_video));
      return groups;
    };
    torch::manual_seed(Key(job_.seed).child("reader").bits());
    const auto reader = std::make_shared<WordReader>(model_.language.transformer.width(), kAlignmentWordDropout);
    reader->to(model_.language.transformer.device());
    Json record = run_task(checkpoint_key_, "alignment", model_.settings.alignment, list_all_groups(training_),
                           list_all_groups(validation_),
                           std::bind_front(make_alignment_task, std::cref(model_), projector, reader));
    for (const auto& [focus, skill] : model_.skills) skill.projector->keep_summaries();
    return record;
  }

  /// The second phase learns from the first one's own descriptions, as it will have nothing better when it is asked.
  Groups list_described_groups(const Videos& videos, Focus focus, const std::string& purpose) const {
    Groups groups = list_groups(videos, focus);
    if (focus == Focus::whole_video || groups.empty() || !model_.settings.stage_focus) return groups;
    const fs::path file = checkpoint_key_.get_path(purpose, ".json");
    const FileLock writer_lock(checkpoint_key_.get_path(purpose, ".lock"));
    Json descriptions = fs::exists(file) ? read_json(file) : Json::array();
    Progress progress("Describing", videos.size(), "videos", descriptions.size());
    while (descriptions.size() < videos.size()) {
      std::vector<VideoFeatureCache*> batch;
      for (size_t i = descriptions.size(); i < videos.size() && batch.size() < kVideosDescribedAtOnce; ++i)
        batch.push_back(videos[i].features);
      std::ranges::copy(model_.describe(batch), std::back_inserter(descriptions));
      write_json(file, descriptions);
      progress.advance(batch.size());
    }
    for (ClipQaGroup& group : groups) group.description = descriptions.at(group.video_index);
    return groups;
  }

  Json run_phase(Focus focus, const EpochSchedule& schedule) {
    const Groups training = list_described_groups(training_, focus, "descriptions");
    const Groups validation = list_described_groups(validation_, focus, "validation_descriptions");
    if (focus == Focus::clip) checkpoint_key_.add_settings("vidlm.fusion");
    return run_task(checkpoint_key_, name_of(focus), schedule, training, validation,
                    std::bind_front(make_answering_task, std::cref(model_), focus));
  }

  Json run_task(CheckpointKey& checkpoint_key, const std::string& part, const EpochSchedule& configured,
                const Groups& training, const Groups& validation,
                const std::function<Task(const EpochSampler&)>& make_task) const {
    const std::string name = "vidlm." + part;
    checkpoint_key.add_settings(name);
    Schedule schedule = configured;
    if (configured.epochs > 0 || training.empty())
      schedule.steps =
          static_cast<int>(std::ceil(configured.epochs * static_cast<double>(training.size()) / schedule.batch));
    const StageRun stage = checkpoint_key.make_stage(name, part, schedule);
    const EpochSampler sampler(training, schedule.batch, stage.key);
    Task task = make_task(sampler);
    if (!validation.empty()) {
      const int64_t batch_size = int64_t{schedule.batch} * job_.recipe.validation.batches;
      task.validate = make_loss_validator(make_task(EpochSampler(validation, batch_size, stage.key)), stage.key, 1);
    }
    if (part == "finder" || (!model_.language.tower && model_.settings.video)) {
      task.prepare = [&](double progress) {
        encode_videos(sampler, std::llround(progress * schedule.steps), schedule.steps);
      };
    }
    return {{"steps", schedule.steps}, {"chosen_step", run_stage(stage, task)}, {"quizzes", training.size()}};
  }

  const TrainingJob& job_;
  SurgVidLM& model_;
  std::map<std::pair<SampleSource*, size_t>, VideoFeatureCache> caches_;
  Videos training_, validation_;
  CheckpointKey checkpoint_key_;
};

}  // namespace

struct VidlmTrainer::Parts {
  const TrainingJob& job;
  LanguageModel language;
};

VidlmTrainer::VidlmTrainer(const TrainingJob& job)
    : parts_(std::make_unique<Parts>(job, read_language_model(job.recipe))) {}
VidlmTrainer::~VidlmTrainer() = default;

Json VidlmTrainer::train(const std::vector<Lesson>& training, const std::vector<Lesson>& validation) {
  const TrainingJob& job = parts_->job;
  const auto encoders = read_model(job.recipe, std::ssize(job.phases), weights_of(job.folder));
  SurgVidLM model(job.recipe, parts_->language, *encoders, Key(job.seed).child("vidlm"));
  Json record = VidlmTrainingRun(job, model, training, validation).run();
  if (ranks::is_root_rank()) model.write(job.folder);
  return record;
}

}  // namespace vitreo
