// A batch holds this rank's frozen `features`, as [sequence, time, feature], and the whole batch's `targets`, as
// [sequence, time, Target] with NaN on padding.
#include <fmt/format.h>
#include <torch/torch.h>

#include "eval/metrics/phase_tally.h"
#include "trainer/distributed/batch_shard.h"
#include "trainer/tasks/losses.h"
#include "trainer/tasks/refinement.h"
#include "trainer/tasks/stages.h"
#include "trainer/tasks/supervision.h"

namespace vitreo {
namespace {

/// Frames `first` to below `end` of a sequence, seen through the sensors of `method`.
struct TemporalCrop {
  std::shared_ptr<const TrainingSequence> sequence;
  int64_t first, end;
  Method method;

  Tensor select(const Tensor& frames) const { return frames.slice(0, first, end); }
};

/// [time, feature]
Tensor get_joint_features(TaskContext& context, const TemporalCrop& crop) {
  const auto get_features = [&](Sensor sensor, bool is_used) {
    return is_used ? crop.select(context.features.get_features(*crop.sequence, sensor)) : Tensor();
  };
  // The B-scans come first, so that both sensors share one read.
  const Tensor scan_features = get_features(Sensor::oct, uses_scans(crop.method));
  return context.model.joint_features(get_features(Sensor::microscope, uses_microscope(crop.method)), scan_features);
}

TemporalCrop draw_crop(SequenceSampler& sampler, bool may_drop_microscope, double progress, const StageCSettings& stage,
                       Key key) {
  Random random(key);
  const auto sequence = sampler.get_sequence(sampler.draw(progress, random));
  const int64_t frame_count = sequence->get_frame_count();
  // Crops may overhang either end, so that the ends of a sequence are drawn as often as its middle.
  const int64_t length = std::min<int64_t>(stage.frames, frame_count);
  const int64_t first = static_cast<int64_t>(random.index(frame_count - length + 2 * (length / 4) + 1)) - length / 4;
  Method method = sequence->has_oct && !random.chance(stage.oct_dropout) ? Method::microscope_oct : Method::microscope;
  if (may_drop_microscope && uses_scans(method) && random.chance(stage.microscope_dropout)) method = Method::oct;
  return {sequence, std::max<int64_t>(first, 0), std::min(first + length, frame_count), method};
}

void preload_features(TaskContext& context, const TrainingSequence& sequence) {
  const bool uses_oct = sequence.has_oct && context.recipe.stage_c.oct_dropout < 1;
  context.features.get_features(sequence, uses_oct ? Sensor::oct : Sensor::microscope);
}

TrainingBatch make_temporal_batch(TaskContext& context, SequenceSampler& sampler, const BatchRequest& request) {
  const StageCSettings& stage = context.recipe.stage_c;
  std::vector<TemporalCrop> crops;
  int64_t length = 0;
  for (int slot = 0; slot < stage.batch; ++slot) {
    crops.push_back(
        draw_crop(sampler, context.model.is_detailed(), request.progress, stage, request.key.child("slot", slot)));
    length = std::max(length, crops.back().end - crops.back().first);
  }
  length = std::min<int64_t>(get_padded_size(length, context.model.device()), stage.frames);

  const Tensor targets = torch::full({stage.batch, length, kTargets}, kMissing);
  for (int slot = 0; slot < stage.batch; ++slot) {
    const TemporalCrop& crop = crops[slot];
    const Tensor rows = targets[slot].narrow(0, 0, crop.end - crop.first).copy_(crop.select(crop.sequence->targets));
    rows.select(1, kPhase).copy_(crop.select(get_phase_targets(context, *crop.sequence)));
  }
  std::vector<Tensor> features;
  const BatchShard shard(stage.batch);
  for (const TemporalCrop& crop : shard.select(crops)) {
    preload_features(context, *crop.sequence);
    features.push_back(
        torch::constant_pad_nd(get_joint_features(context, crop), {0, 0, 0, length - (crop.end - crop.first)}));
  }
  return {{{"features", torch::stack(features)}, {"targets", targets}}, stage.batch};
}

StepOutput compute_temporal_losses(const TaskContext& context, Sight sight, const TrainingBatch& batch) {
  const Tensor& targets = batch.at("targets");
  const BatchShard shard(targets.size(0));
  const Tensor present = (~targets.select(2, kInstrument).isnan()).unsqueeze(1).to(torch::kFloat32);
  const TemporalModel::Output local =
      context.model.over_time(sight, batch.at("features").transpose(1, 2), shard.select(present));
  const Tensor phase_logits = shard.all_gather(local.phase_logits, 1);
  const Tensor estimates = shard.all_gather(local.estimates);
  Losses losses = {{"phase", segmentation_loss(phase_logits, targets.select(2, kPhase), present)}};
  if (const double weight = context.recipe.stage_c.regression; weight > 0) {
    add_regression_losses(losses, estimates.transpose(1, 2), targets, weight, weight);
    if (context.model.is_detailed())
      losses.emplace_back("spread", 0.2 * spread_loss(estimates.select(1, 1), estimates.select(1, 2), targets));
  }
  return {losses, {}};
}

/// Calls `consume(sequence, output)` for each sequence in the window that has the sensors of `method`.
template <class Consume>
void predict_window(TaskContext& context, SequenceSampler& sampler, Sight sight, Method method,
                    const Consume& consume) {
  for (const SequenceSampler::Ref ref : sampler.list_window(0)) {
    const auto sequence = sampler.get_sequence(ref);
    if (uses_scans(method) && !sequence->has_oct) continue;
    const Tensor input =
        get_joint_features(context, {sequence, 0, sequence->get_frame_count(), method}).t().unsqueeze(0);
    consume(*sequence, context.model.over_time(sight, input, torch::ones_like(input.slice(1, 0, 1))));
  }
}

std::vector<Segment> get_phase_segments(const Tensor& phases) {
  const Tensor numbers = phases.to(torch::kCPU, torch::kFloat32).contiguous();
  std::vector<Segment> segments;
  for (const float number : std::span(numbers.data_ptr<float>(), numbers.numel()))
    extend(segments, std::isnan(number) ? "" : fmt::format("{}", number), 1);
  return segments;
}

std::optional<double> compute_temporal_error(TaskContext& context, SequenceSampler& sampler, Sight sight) {
  PhaseTally tally;
  std::vector<Tensor> estimates;
  std::vector<Tensor> targets;
  const auto accumulate = [&](const TrainingSequence& sequence, const TemporalModel::Output& output) {
    tally += PhaseTally(get_phase_segments(sequence.targets.select(1, kPhase)),
                        get_phase_segments(output.phase_logits[-1][0].argmax(0)));
    estimates.push_back(output.estimates[0].t().cpu());
    targets.push_back(sequence.targets);
  };
  for (const Method method : {Method::microscope, Method::microscope_oct})
    predict_window(context, sampler, sight, method, accumulate);
  const Tensor truth = torch::cat(targets);
  if (tally.videos == 0 && truth.slice(1, kJawClosure, kDistanceUm + 1).isnan().all().item<bool>()) return std::nullopt;
  Losses errors;
  add_regression_losses(errors, torch::cat(estimates), truth, 1, 1);
  return sum_losses(errors).item<double>() + (tally.videos > 0 ? 1 - tally.summary()["mean_f1"].get<double>() : 0);
}

}  // namespace

Task make_temporal_task(TaskContext& context, SequenceSampler& sampler, Sight sight) {
  Task task{{context.model.temporal.at(sight)},
            std::bind_front(make_temporal_batch, std::ref(context), std::ref(sampler)),
            std::bind_front(compute_temporal_losses, std::cref(context), sight)};
  context.attach_sampler(task, sampler, get_sampling_demand(context.recipe.stage_c),
                         [&context, &sampler](const TrainingSequence& sequence) {
                           if (sampler.is_read_whole(sequence)) preload_features(context, sequence);
                         });
  task.uses_cuda_graphs = context.recipe.cuda_graphs;
  return task;
}

Validator make_temporal_validator(TaskContext& context, SequenceSampler& sampler, Sight sight) {
  return [&context, &sampler, sight, prepare = make_temporal_task(context, sampler, sight).prepare]() mutable {
    if (prepare) std::exchange(prepare, {})(0);
    return compute_temporal_error(context, sampler, sight);
  };
}

bool calibrate_intervals(TaskContext& context, SequenceSampler& sampler) {
  constexpr int64_t kMinFrameCount = 30;
  const torch::NoGradGuard no_gradients;
  bool is_calibrated = false;
  for (const Method method : {Method::microscope, Method::microscope_oct, Method::oct, Method::online}) {
    if (!context.model.temporal.contains(sight_of(method))) continue;
    std::vector<Tensor> errors = {torch::empty({0})};
    const auto accumulate = [&](const TrainingSequence& sequence, const TemporalModel::Output& output) {
      const Tensor estimates = output.estimates[0].cpu();
      const Tensor in_spreads =
          (estimates[1] - squeeze_distance(sequence.targets.select(1, kDistanceUm))).abs() / estimates[2].exp();
      errors.push_back(in_spreads.masked_select(~in_spreads.isnan()));
    };
    predict_window(context, sampler, sight_of(method), method, accumulate);
    const Tensor all = torch::cat(errors);
    if (all.size(0) < kMinFrameCount) continue;
    context.model.interval_spreads[static_cast<int64_t>(method)] = all.quantile(kIntervalShare).item<double>();
    is_calibrated = true;
  }
  return is_calibrated;
}

}  // namespace vitreo
