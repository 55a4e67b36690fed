// A batch holds this rank's `pixels`, `transforms` and `anchors`, which are the frozen microscope embeddings, and the
// whole batch's `targets` and `negatives`.
#include <torch/torch.h>

#include "trainer/data/augmentation.h"
#include "trainer/data/scan_resampling.h"
#include "trainer/data/transforms.h"
#include "trainer/tasks/gradient_cache.h"
#include "trainer/tasks/losses.h"
#include "trainer/tasks/stages.h"
#include "trainer/tasks/supervision.h"

namespace vitreo {
namespace {

constexpr double kNearUm = 1200;

/// For each frame, the index of another with a different instrument; failing that, of any other.
Tensor draw_negatives(std::span<const FrameSample> samples, Key key) {
  constexpr int kMaxAttempts = 100;
  const auto get_instrument = [&](size_t i) { return samples[i].sequence->get_target(samples[i].frame, kInstrument); };
  Random random(key);
  std::vector<int64_t> negatives;
  for (size_t slot = 0; slot < samples.size(); ++slot) {
    size_t other = slot;
    for (int attempt = 0; attempt < kMaxAttempts && get_instrument(other) == get_instrument(slot); ++attempt)
      other = (slot + 1 + random.index(samples.size() - 1)) % samples.size();
    negatives.push_back(static_cast<int64_t>(other));
  }
  return torch::tensor(negatives, torch::kLong);
}

std::vector<FrameSample> draw_scanned_frames(SequenceSampler& sampler, const StageBSettings& stage,
                                             const BatchRequest& request) {
  Random random(request.key);
  std::vector<FrameSample> samples;
  const auto is_full = [&] { return std::ssize(samples) >= std::max(stage.batch, 2); };
  for (int attempt = 0; !is_full() && attempt < 100 * stage.batch; ++attempt) {
    const auto sequence = sampler.get_sequence(sampler.draw(request.progress, random));
    std::set<int64_t> chosen;
    for (int i = 0; sequence->has_oct && !is_full() && std::ssize(chosen) <= stage.hard_negatives && i < 100; ++i) {
      const auto frame = static_cast<int64_t>(random.index(sequence->get_frame_count()));
      const bool is_accepted =
          (sequence->get_target(frame, kDistanceUm) < kNearUm || random.chance(1 / stage.near_emphasis)) &&
          (sequence->get_target(frame, kJawClosure) < kShutAbove || random.chance(1 / stage.open_emphasis));
      if (is_accepted && !std::isnan(sequence->get_target(frame, kScanLossDb)) && chosen.insert(frame).second)
        samples.push_back({sequence, frame});
    }
  }
  return samples;
}

class OctAlignmentTask {
 public:
  OctAlignmentTask(TaskContext& context, SequenceSampler& sampler)
      : context_(context),
        sampler_(sampler),
        model_(context.model),
        stage_(context.recipe.stage_b),
        augmenter_(model_.device(), {BorderMode::reflection, false, model_.is_detailed()}) {}

  void preload(const TrainingSequence& sequence) const {
    if (!sequence.has_oct || !sampler_.is_read_whole(sequence)) return;
    context_.cache_reused_frames(sampler_, sequence, Sensor::oct);
    context_.features.get_features(sequence, Sensor::microscope);
  }

  std::optional<TrainingBatch> make_batch(const BatchRequest& request) const {
    const std::vector<FrameSample> samples = draw_scanned_frames(sampler_, stage_, request);
    if (samples.size() < 2) return std::nullopt;
    const BatchShard shard(std::ssize(samples));
    TrainingBatch batch{{}, std::ssize(samples)};
    const Tensor targets = batch.tensors["targets"] = gather_targets(samples);
    if (stage_.hard_negatives == 0)
      batch.tensors["negatives"] = draw_negatives(samples, request.key.child("negatives"));
    std::vector<bool> is_read_whole;
    for (const FrameSample& sample : shard.select(samples)) {
      preload(*sample.sequence);
      is_read_whole.push_back(sampler_.is_read_whole(*sample.sequence));
    }
    const Tensor scans = context_.frames.read_samples(shard.select(samples), Sensor::oct).permute({0, 3, 1, 2});
    batch.tensors["pixels"] = vary_scan_geometry(scans, shard.select(targets), shard.first, stage_.resampled_share,
                                                 context_.recipe.input.scan_range_db, request.key.child("resolution"))
                                  .permute({0, 2, 3, 1});
    // The stretch moves the targets, so it is drawn last.
    batch.tensors["transforms"] = shard.select(draw_scan_transforms(
        targets, context_.recipe.input.scan_px, stage_.stretched_share, model_.is_detailed(), request.key));
    batch.tensors["anchors"] =
        model_.embedding_of(context_.features.get_sample_features(shard.select(samples), is_read_whole));
    return batch;
  }

  StepOutput compute_losses(const TrainingBatch& batch) const {
    const Tensor& targets = batch.at("targets");
    const BatchShard shard(targets.size(0));
    const Tensor scans = augmenter_.augment_scans(batch.at("pixels"), batch.at("transforms"));
    const EncoderOutput encoded = all_gather_outputs(
        model_.oct->forward(scans, shard.select(targets).select(1, kScanDepthMm), batch.at("anchors")), shard);
    const Tensor anchors = shard.all_gather(batch.at("anchors"));
    const Tensor is_usable = targets.select(1, kScanLossDb) < kBlindingLossDb;
    Losses losses =
        stage_.supervision > 0 ? oct_supervision(encoded, targets, is_usable, stage_.supervision) : Losses{};
    if (stage_.hard_negatives > 0) {
      losses.emplace_back("contrast", 0.2 * contrastive_loss(anchors, encoded.embedding, 0.5));
    } else {
      const Tensor negatives = encoded.embedding.index_select(0, batch.at("negatives"));
      losses.emplace_back("triplet", triplet_loss(anchors, encoded.embedding, negatives));
    }
    return {losses, {}};
  }

 private:
  TaskContext& context_;
  SequenceSampler& sampler_;
  Model& model_;
  const StageBSettings& stage_;
  ImageAugmenter augmenter_;
};

}  // namespace

Task make_oct_alignment_task(TaskContext& context, SequenceSampler& sampler) {
  const auto state = std::make_shared<OctAlignmentTask>(context, sampler);
  Task task{{context.model.oct},
            std::bind_front(&OctAlignmentTask::make_batch, state),
            std::bind_front(&OctAlignmentTask::compute_losses, state)};
  context.attach_sampler(task, sampler, get_sampling_demand(context.recipe.stage_b),
                         std::bind_front(&OctAlignmentTask::preload, state));
  task.uses_cuda_graphs = context.recipe.cuda_graphs;
  return task;
}

}  // namespace vitreo
