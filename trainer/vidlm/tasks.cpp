// A batch's `host_indices` are its groups, and its tensors are named after their slots among those.
#include "trainer/vidlm/tasks.h"

#include <torch/torch.h>

#include "trainer/distributed/batch_shard.h"

namespace vitreo {
namespace {

std::string get_slot_name(std::string_view name, size_t slot) { return fmt::format("{}.{}", name, slot); }

std::optional<TrainingBatch> make_answering_batch(const SurgVidLM& model, const EpochSampler& sampler,
                                                  const BatchRequest& request) {
  const std::vector<int64_t> indices = sampler.draw(request.step);
  if (indices.empty()) return std::nullopt;
  TrainingBatch batch{{}, std::ssize(indices)};
  batch.host_indices.append_range(BatchShard(batch.sample_count).select(indices));
  for (size_t slot = 0; slot < batch.host_indices.size(); ++slot) {
    const ClipQaGroup& group = sampler.get_group(batch.host_indices[slot]);
    const SurgVidLM::VideoInput input = model.load_video_input(*group.video, group.clip);
    if (input.whole_video.defined()) batch.tensors[get_slot_name("whole_video", slot)] = input.whole_video;
    if (input.clip.defined()) batch.tensors[get_slot_name("clip", slot)] = input.clip;
  }
  return batch;
}

StepOutput compute_answering_losses(const SurgVidLM& model, Focus focus, const EpochSampler& sampler,
                                    const TrainingBatch& batch) {
  std::vector<Dialogue> dialogues;
  for (size_t slot = 0; slot < batch.host_indices.size(); ++slot) {
    const ClipQaGroup& group = sampler.get_group(batch.host_indices[slot]);
    const SurgVidLM::VideoInput input{batch.find(get_slot_name("whole_video", slot)),
                                      batch.find(get_slot_name("clip", slot)), group.video->get_whole_span().end_s};
    dialogues.push_back(group.clip ? model.about_clip(input, *group.clip, group.description)
                                   : model.about_video(input));
    for (const Instruction* instruction : group.instructions)
      model.language.add(dialogues.back(), instruction->question, instruction->answer);
  }
  return {{{"answers", learn_answers(model.language.transformer, model.skills.at(focus).adapters, dialogues,
                                     model.settings.tokens_at_once, model.settings.recompute)}}};
}

std::optional<TrainingBatch> make_finder_batch(const SurgVidLM& model, const EpochSampler& sampler,
                                               const BatchRequest& request) {
  TrainingBatch batch{.host_indices = sampler.draw(request.step)};
  batch.sample_count = std::ssize(batch.host_indices);
  if (batch.sample_count == 0) return std::nullopt;
  for (size_t slot = 0; slot < batch.host_indices.size(); ++slot) {
    const ClipQaGroup& group = sampler.get_group(batch.host_indices[slot]);
    const Finder::Input input = model.finder->preprocess(*group.instructions[0], *group.video);
    batch.tensors[get_slot_name("words", slot)] = input.words;
    batch.tensors[get_slot_name("text", slot)] = input.text;
    batch.tensors[get_slot_name("frames", slot)] = input.frames;
  }
  return batch;
}

StepOutput compute_finder_losses(const SurgVidLM& model, const EpochSampler& sampler, const TrainingBatch& batch) {
  std::vector<Tensor> losses;
  for (size_t slot = 0; slot < batch.host_indices.size(); ++slot) {
    const ClipQaGroup& group = sampler.get_group(batch.host_indices[slot]);
    const Finder::Input input{batch.at(get_slot_name("words", slot)), batch.at(get_slot_name("text", slot)),
                              batch.at(get_slot_name("frames", slot))};
    losses.push_back(model.finder->compute_loss(*group.instructions[0], input, group.video->get_feature_fps()));
  }
  return {{{"finding", torch::stack(losses).mean()}}};
}

}  // namespace

Task make_answering_task(const SurgVidLM& model, Focus focus, const EpochSampler& sampler) {
  const SurgVidLM::Skill& skill = model.skills.at(focus);
  Task task{{skill.adapters.back()},
            std::bind_front(make_answering_batch, std::cref(model), sampler),
            std::bind_front(compute_answering_losses, std::cref(model), focus, sampler)};
  if (skill.projector) task.learners.push_back(skill.projector);
  return task;
}

Task make_finder_task(const SurgVidLM& model, const EpochSampler& sampler) {
  return {{model.finder},
          std::bind_front(make_finder_batch, std::cref(model), sampler),
          std::bind_front(compute_finder_losses, std::cref(model), sampler)};
}

}  // namespace vitreo
