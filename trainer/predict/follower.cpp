#include "trainer/predict/follower.h"

#include <torch/torch.h>

#include <numeric>

namespace vitreo {
namespace {

constexpr int64_t kFewestFramesAtOnce = 2048;

constexpr int64_t kMedianReach = 2;

/// [frame, column] to [frame, column, the frames up to `reach` on either side]. The ends repeat.
Tensor neighbours(const Tensor& rows, int64_t reach) {
  const Tensor places = torch::arange(-reach, rows.size(0) + reach, rows.device()).clamp(0, rows.size(0) - 1);
  return rows.index_select(0, places).unfold(0, 2 * reach + 1, 1);
}

}  // namespace

std::vector<std::vector<float>> copy_rows_to_host(const Tensor& matrix) {
  std::vector<std::vector<float>> rows;
  for (const Tensor& row : matrix.cpu().contiguous().unbind(0))
    rows.emplace_back(row.data_ptr<float>(), row.data_ptr<float>() + row.numel());
  return rows;
}

void append(std::vector<double>& column, const Tensor& values) {
  const Tensor plain = values.to(torch::kCPU, torch::kFloat64).contiguous();
  column.insert(column.end(), plain.data_ptr<double>(), plain.data_ptr<double>() + plain.numel());
}

void Answers::add(const Tensor& probabilities, const Tensor& estimates, double interval_spreads) {
  const auto [confidence, best] = probabilities.max(1);
  append(phases, best);
  append(confidences, confidence);
  if (!estimates.defined()) return;
  append(jaw_closures, estimates.select(1, 0).clamp(0, 1));
  append(distances_um, unsqueeze_distance(estimates.select(1, 1)));
  if (estimates.size(1) == 2) return;
  const Tensor reach = (interval_spreads * estimates.select(1, 2).exp()).clamp_max(1.5);
  append(lows_um, unsqueeze_distance(estimates.select(1, 1) - reach));
  append(highs_um, unsqueeze_distance(estimates.select(1, 1) + reach));
}

LabelTable Answers::table(const std::vector<double>& times_s, const std::vector<std::string>& phase_names) const {
  std::vector<double> frames(times_s.size());
  std::iota(frames.begin(), frames.end(), 0);
  std::vector<std::string> names(phases.size());
  std::ranges::transform(phases, names.begin(),
                         [&](double index) { return phase_names.at(static_cast<size_t>(index)); });
  LabelTable table;
  table.add("frame", std::move(frames), 0);
  table.add("time_s", times_s, 6);
  table.add("phase", names);
  table.add("phase_confidence", confidences, 4);
  if (distances_um.empty()) return table;
  table.add("distance_um", distances_um, 1);
  table.add("jaw_closure", jaw_closures, 4);
  if (lows_um.empty()) return table;
  table.add("distance_low_um", lows_um, 1);
  table.add("distance_high_um", highs_um, 1);
  return table;
}

Follower::Follower(const Model& model, Method method, int64_t stride, bool frame_by_frame)
    : model_(&model),
      sight_(sight_of(method)),
      interval_spreads_(model.is_detailed() ? model.interval_spreads[static_cast<int64_t>(method)].item<double>() : 0),
      stride_(stride),
      context_(stride * (model.temporal.at(sight_)->reach() + 1)),
      memories_(frame_by_frame ? stride : 0) {}

void Follower::add(const Tensor& features) {
  if (!memories_.empty()) {
    for (const Tensor& frame : features.unbind(0)) {
      const auto output = model_->over_time(sight_, frame.view({1, -1, 1}), torch::ones({1, 1, 1}, frame.options()),
                                            &memories_[answers_.phases.size() % memories_.size()]);
      answers_.add(output.phase_logits[-1].squeeze(2).softmax(1), output.estimates.squeeze(2), interval_spreads_);
    }
    return;
  }
  waiting_.push_back(features);
  waiting_frames_ += features.size(0);
  if (waiting_frames_ >= 4 * context_ + kFewestFramesAtOnce) answer(context_);
}

const Answers& Follower::finish() {
  if (waiting_frames_ > answered_) answer(0);
  return answers_;
}

/// Answers all the waiting frames but the last `spared_frames`, and keeps those with their context.
void Follower::answer(int64_t spared_frames) {
  const Tensor features = torch::cat(waiting_);
  const int64_t frames = features.size(0);
  const int64_t stride = std::min(stride_, frames);
  const int64_t end = frames - spared_frames;
  const auto interleaved = [&](const Tensor& rows) {
    return torch::constant_pad_nd(rows, {0, 0, 0, (stride - frames % stride) % stride})
        .view({-1, stride, rows.size(1)})
        .permute({1, 2, 0});
  };
  const auto in_order = [&](const Tensor& videos) {
    return videos.permute({2, 0, 1}).flatten(0, 1).slice(0, 0, frames);
  };
  const auto output =
      model_->over_time(sight_, interleaved(features), interleaved(torch::ones({frames, 1}, features.options())));
  const int64_t reach = sight_ == Sight::offline ? stride / 2 : 0;
  const Tensor probabilities = neighbours(in_order(output.phase_logits[-1]).softmax(1), reach).mean(2);
  const auto [estimates, places] = neighbours(in_order(output.estimates), std::min(reach, kMedianReach)).median(2);
  answers_.add(probabilities.slice(0, answered_, end), estimates.slice(0, answered_, end), interval_spreads_);

  answered_ = std::min(context_, end);
  waiting_ = {features.slice(0, end - answered_).clone()};
  waiting_frames_ = waiting_[0].size(0);
}

}  // namespace vitreo
