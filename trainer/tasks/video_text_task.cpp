// A batch holds this rank's `pixels`, `transforms`, `gaze` and `views`, and the whole batch's `targets`, `owners` and
// texts: the parents, the children, and then padding. Its variant is its Level.
#include <torch/torch.h>

#include "core/gpu/cuda_driver.h"
#include "trainer/data/augmentation.h"
#include "trainer/data/transforms.h"
#include "trainer/tasks/gradient_cache.h"
#include "trainer/tasks/losses.h"
#include "trainer/tasks/stages.h"
#include "trainer/tasks/supervision.h"
#include "trainer/tasks/text_losses.h"

namespace vitreo {
namespace {

/// What a renderer on the GPU may take of its memory for the eyes that are yet to enter the window.
constexpr double kRendererMemoryFraction = 0.15;

/// [frame, Gaze]. While the encoder learns to find the tip, it is told roughly where that is.
Tensor draw_guided_gaze(const Tensor& targets, Key key) {
  const auto rows = targets.accessor<float, 2>();
  std::vector<float> values;
  for (int64_t slot = 0; slot < rows.size(0); ++slot) {
    Random random(key.child("slot", slot));
    values.insert(values.end(), {random.normal(rows[slot][kTipX], 1.5F), random.normal(rows[slot][kTipY], 1.5F),
                                 random.uniform(-0.3F, 0.3F), std::exp(random.uniform(-0.08F, 0.08F))});
  }
  return torch::tensor(values).view({rows.size(0), -1});
}

class VideoTextTask {
 public:
  VideoTextTask(TaskContext& context, SequenceSampler& sampler)
      : context_(context),
        sampler_(sampler),
        model_(context.model),
        stage_(context.recipe.stage_a),
        side_px_(context.recipe.input.image_px),
        augmenter_(model_.device(), {BorderMode::zeros, stage_.distorted_share > 0, stage_.distorted_share > 0}) {}

  void preload(const TrainingSequence& sequence) const {
    context_.cache_reused_frames(sampler_, sequence, Sensor::microscope);
  }

  std::optional<TrainingBatch> make_batch(const BatchRequest& request) const {
    const auto passages = draw_passages(sampler_, request.progress, stage_, request.key);
    if (!passages || stage_.text + stage_.supervision + stage_.phase_supervision == 0) return std::nullopt;
    const int64_t frame_count = std::ssize(passages->frames);
    const int64_t view_count = stage_.views && passages->level == Level::clip ? 3 : 1;
    const BatchShard shard(frame_count);
    TrainingBatch batch{{}, view_count * frame_count, std::to_underlying(passages->level)};

    const Tensor targets = batch.tensors["targets"] = gather_targets(passages->frames);
    batch.tensors["transforms"] =
        shard.select(draw_image_transforms(targets, side_px_, stage_.distorted_share, request.key));
    if (view_count > 1) {
      const auto draw_view = [&](int view) {
        return shard.select(
            draw_view_transforms(frame_count, stage_.clip_frames, side_px_, request.key.child("view", view)));
      };
      batch.tensors["views"] = torch::stack({draw_view(1), draw_view(2)});
    }
    if (stage_.supervision > 0) {
      // The augmented views get no guidance.
      batch.tensors["gaze"] = torch::constant_pad_nd(shard.select(draw_guided_gaze(targets, request.key.child("gaze"))),
                                                     {0, 0, 0, (view_count - 1) * shard.size()}, kMissing);
    }
    if (stage_.text > 0) add_texts(batch, *passages);
    for (const FrameSample& sample : shard.select(passages->frames)) preload(*sample.sequence);
    batch.tensors["pixels"] = context_.frames.read_samples(shard.select(passages->frames), Sensor::microscope);
    return batch;
  }

  StepOutput compute_losses(const TrainingBatch& batch) {
    const Tensor& targets = batch.at("targets");
    const BatchShard shard(targets.size(0));
    Tensor images = augmenter_.augment_images(batch.at("pixels"), batch.at("transforms"));
    if (const Tensor views = batch.find("views"); views.defined())
      images = torch::cat({images, apply_view_transforms(images, views[0]), apply_view_transforms(images, views[1])});
    const MicroBatchPlan plan =
        plan_micro_batches(images.size(0) / shard.size() * shard.max_size, stage_.frames_at_once, get_frame_capacity(),
                           model_.device().is_cuda());
    const auto [local, finish_backward] = encode_with_gradient_cache(*model_.image, images, batch.find("gaze"), plan);
    const EncoderOutput encoded = all_gather_outputs(local, shard);

    Losses losses = stage_.supervision > 0 ? microscope_supervision(encoded, targets, stage_.supervision) : Losses{};
    if (stage_.phase_supervision > 0) {
      const Tensor logits = model_.frame_phase(encoded.embedding.slice(0, 0, targets.size(0)));
      losses.emplace_back("phase", stage_.phase_supervision * phase_loss(logits, targets.select(1, kPhase)));
    }
    if (stage_.text == 0) return {losses, finish_backward};
    const Tensor texts = model_.text->encode(batch.tensors);
    const int64_t passage_count = texts.size(0) - batch.at("owners").size(0);
    const EmbeddedPassages embedded{
        static_cast<Level>(batch.variant),
        encoded.embedding.unflatten(0, {-1, passage_count, targets.size(0) / passage_count}),
        texts.slice(0, 0, passage_count),
        texts.slice(0, passage_count),
        batch.at("owners"),
        batch.host_indices};
    for (const auto& [name, value] : text_losses(embedded, stage_.order))
      losses.emplace_back(name, stage_.text * value);
    return {losses, finish_backward};
  }

 private:
  void add_texts(TrainingBatch& batch, const VideoTextBatch& passages) const {
    std::vector<int64_t> owners = passages.owners;
    if (passages.level == Level::video && stage_.order > 0) batch.host_indices = owners;
    owners.resize(get_padded_size(std::ssize(owners), model_.device()), -1);
    std::vector<std::string> texts = passages.parents;
    texts.append_range(passages.children);
    texts.resize(passages.parents.size() + owners.size());
    batch.tensors["owners"] = torch::tensor(owners, torch::kLong);
    batch.tensors.merge(model_.text->preprocess(texts));
  }

  /// Measured at the first step, when the window and the optimiser have their memory.
  int64_t get_frame_capacity() {
    if (frame_capacity_ > 0) return frame_capacity_;
    // The augmented images and the prefetched batches take about as much as two copies of all views in fp32.
    double reserved_bytes = 2.0 * (stage_.views ? 3 : 1) * stage_.batch * 3 * side_px_ * side_px_ * sizeof(float);
    if (model_.device().is_cuda() && sampler_.renders_on_gpu())
      reserved_bytes += kRendererMemoryFraction * static_cast<double>(cuda::get_memory_info().total_bytes);
    return frame_capacity_ = estimate_frame_capacity(*model_.image, side_px_, model_.device(), reserved_bytes);
  }

  TaskContext& context_;
  SequenceSampler& sampler_;
  Model& model_;
  const StageASettings& stage_;
  int side_px_;
  ImageAugmenter augmenter_;
  int64_t frame_capacity_ = 0;
};

}  // namespace

Task make_video_text_task(TaskContext& context, SequenceSampler& sampler) {
  const Model& model = context.model;
  const auto state = std::make_shared<VideoTextTask>(context, sampler);
  Task task{{model.image, model.text},
            std::bind_front(&VideoTextTask::make_batch, state),
            std::bind_front(&VideoTextTask::compute_losses, state)};
  if (model.frame_phase) task.learners.push_back(model.frame_phase.ptr());
  context.attach_sampler(task, sampler, get_sampling_demand(context.recipe.stage_a),
                         std::bind_front(&VideoTextTask::preload, state));
  // A large encoder's kernels hide their launches, and a graph would hold its activations twice.
  task.uses_cuda_graphs = context.recipe.cuda_graphs &&
                          model.image->estimate_activation_bytes(context.recipe.input.image_px, model.device()) == 0;
  task.uses_cudnn_benchmark = context.recipe.cudnn_benchmark;
  return task;
}

}  // namespace vitreo
