// A batch holds this rank's `pixels`, `transforms`, `overlays` and, if any frame has instrument labels, `features`; and
// the whole batch's `targets` and `is_in_domain`.
#include <torch/torch.h>

#include "data/synthetic_images.h"
#include "trainer/data/augmentation.h"
#include "trainer/data/transforms.h"
#include "trainer/distributed/batch_shard.h"
#include "trainer/tasks/losses.h"
#include "trainer/tasks/stages.h"

namespace vitreo {
namespace {

/// Losing a real frame costs this many times as much as answering on one that is not surgery.
constexpr double kInDomainWeight = 2;

/// Frames without an instrument are about a third of a batch, and this balances them.
constexpr double kNoInstrumentWeight = 2;

/// A generated image covers the frame of every other slot.
bool is_in_domain_slot(int64_t slot) { return slot % 2 == 1; }
bool is_instrument_negative_slot(int64_t slot) { return slot % 4 == 3; }

Tensor draw_overlays(const BatchShard& shard, Key key) {
  constexpr int kSide = PresenceHeads::kImagePx;
  Tensor overlays = torch::empty({shard.size(), kSide, kSide, 4}, torch::kUInt8);
  for (int64_t slot = shard.first; slot < shard.end; ++slot) {
    const Tensor overlay = overlays[slot - shard.first];
    const auto draw = is_in_domain_slot(slot) ? draw_screen_overlay : draw_non_surgical_image;
    draw(key.child("slot", slot), kSide, {overlay.data_ptr<uint8_t>(), overlay.nbytes()});
  }
  return overlays;
}

Tensor compute_masked_cross_entropy(const Tensor& logits, const Tensor& labels, const Tensor& weights) {
  return weighted_mean(
      torch::binary_cross_entropy_with_logits(logits, labels.nan_to_num(0), {}, {}, at::Reduction::None),
      weights * ~labels.isnan());
}

class PresenceTask {
 public:
  PresenceTask(TaskContext& context, SequenceSampler& sampler, SequenceSampler& negatives)
      : context_(context),
        sampler_(sampler),
        negatives_(negatives),
        heads_(*context.model.presence),
        augmenter_(context.model.device(), {BorderMode::zeros, false, true}) {}

  void preload(const SequenceSampler& sampler, const TrainingSequence& sequence) const {
    context_.cache_reused_frames(sampler, sequence, Sensor::microscope);
    if (!negatives_.is_empty() && sampler.is_read_whole(sequence))
      context_.features.get_features(sequence, Sensor::microscope);
  }

  TrainingBatch make_batch(const BatchRequest& request) const {
    const int64_t batch_size = std::max(context_.recipe.presence.batch, 4);
    Random random(request.key);
    std::vector<FrameSample> samples;
    std::vector<float> is_in_domain;
    const BatchShard shard(batch_size);
    std::vector<bool> is_read_whole;
    for (int64_t slot = 0; slot < batch_size; ++slot) {
      SequenceSampler& sampler = is_instrument_negative_slot(slot) && !negatives_.is_empty() ? negatives_ : sampler_;
      const auto sequence = sampler.get_sequence(sampler.draw(request.progress, random));
      samples.push_back({sequence, static_cast<int64_t>(random.index(sequence->get_frame_count()))});
      is_in_domain.push_back(is_in_domain_slot(slot) ? 1 : 0);
      if (slot < shard.first || slot >= shard.end) continue;
      preload(sampler, *sequence);
      is_read_whole.push_back(sampler.is_read_whole(*sequence));
    }
    const Size size{PresenceHeads::kImagePx, PresenceHeads::kImagePx};
    TrainingBatch batch{
        {{"targets", gather_targets(samples)},
         {"is_in_domain", torch::tensor(is_in_domain)},
         {"pixels", resize_bytes(context_.frames.read_samples(shard.select(samples), Sensor::microscope), size)},
         {"transforms", shard.select(draw_framing_transforms(batch_size, size.width, request.key.child("framing")))},
         {"overlays", draw_overlays(shard, request.key.child("overlays"))}},
        batch_size};
    if (!negatives_.is_empty())
      batch.tensors["features"] = context_.features.get_sample_features(shard.select(samples), is_read_whole);
    return batch;
  }

  StepOutput compute_losses(const TrainingBatch& batch) const {
    const Tensor& is_in_domain = batch.at("is_in_domain");
    const BatchShard shard(is_in_domain.size(0));
    const Tensor overlays = to_unit_range(batch.at("overlays"));
    const Tensor images = torch::addcmul(overlays.slice(1, 0, 3), 1 - overlays.slice(1, 3),
                                         augmenter_.augment_images(batch.at("pixels"), batch.at("transforms")));
    Losses losses = {{"domain", compute_masked_cross_entropy(shard.all_gather(heads_.compute_domain_logits(images)),
                                                             is_in_domain, 1 + (kInDomainWeight - 1) * is_in_domain)}};
    if (const Tensor features = batch.find("features"); features.defined()) {
      const Tensor labels = batch.at("targets").slice(1, kHasInstrument, kHasForceps + 1);
      const Tensor weights = torch::ones_like(labels);
      weights.select(1, 0).masked_fill_(labels.select(1, 0) == 0, kNoInstrumentWeight);
      losses.emplace_back(
          "instrument",
          compute_masked_cross_entropy(shard.all_gather(heads_.compute_instrument_logits(features)), labels, weights));
    }
    return {losses, {}};
  }

 private:
  TaskContext& context_;
  SequenceSampler& sampler_;
  SequenceSampler& negatives_;
  PresenceHeads& heads_;
  ImageAugmenter augmenter_;
};

}  // namespace

Task make_presence_task(TaskContext& context, SequenceSampler& sampler, SequenceSampler& negatives) {
  const auto state = std::make_shared<PresenceTask>(context, sampler, negatives);
  Task task{{context.model.presence},
            std::bind_front(&PresenceTask::make_batch, state),
            std::bind_front(&PresenceTask::compute_losses, state)};
  const Schedule& stage = context.recipe.presence;
  const double draw_count = static_cast<double>(stage.steps) * stage.batch;
  // Simulated sources stay in their first window, whose eyes the run has recorded.
  for (SequenceSampler* attached : {&sampler, &negatives}) {
    if (attached->is_empty()) continue;
    context.attach_sampler(task, *attached, {0, draw_count},
                           std::bind_front(&PresenceTask::preload, state, std::cref(*attached)));
  }
  task.uses_cuda_graphs = context.recipe.cuda_graphs;
  return task;
}

}  // namespace vitreo
