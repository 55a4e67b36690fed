#include "trainer/vidlm/finder.h"

#include <torch/torch.h>

#include "core/error.h"

namespace vitreo {
namespace {

namespace nn = torch::nn;

constexpr int64_t kSmoothingFrames = 3;
constexpr double kWordDropout = 0.15;

enum Tail : int8_t { kSharpness = -3, kBias, kWhole };

/// The run of values with the greatest sum, as its first and its end.
std::pair<size_t, size_t> best_run(std::span<const float> values) {
  std::pair<size_t, size_t> best = {0, 1};
  double best_sum = values[0];
  double sum = 0;
  for (size_t first = 0, i = 0; i < values.size(); ++i) {
    if (sum < 0) std::tie(first, sum) = std::pair(i, 0.0);
    sum += values[i];
    if (sum > best_sum) std::tie(best, best_sum) = std::pair(std::pair(first, i + 1), sum);
  }
  return best;
}

}  // namespace

Finder::Finder(const Model& encoders, const LanguageModel& language)
    : WordReader(language.transformer.width(), kWordDropout),
      encoders_(&encoders),
      language_(&language),
      query_(register_module("query", nn::Linear(kHidden, encoders.embedding_size() - kSharpness))) {}

Finder::Input Finder::preprocess_question(const std::string& question, VideoFeatureCache& video) const {
  const Ids ids = language_->tokenizer.encode(lower(question));
  if (ids.empty()) throw InputError("the question is empty");
  return {language_->transformer.embed(torch::tensor(ids)),
          nn::functional::normalize(encoders_->text->forward({question}).detach())[0],
          encoders_->embedding_of(video.get_frame_features())};
}

Finder::Input Finder::preprocess(const Instruction& instruction, VideoFeatureCache& video) const {
  // A request for a description says nothing of its clip, but the description does.
  return preprocess_question(instruction.tag == kClipTag ? instruction.answer : instruction.question, video);
}

Tensor Finder::compute_logits(const Input& input) {
  const Tensor& frames = input.frames;
  const Tensor embedded = input.words.unsqueeze(0);
  const Reading reading = WordReader::read(embedded, torch::ones_like(embedded.slice(2, 0, 1)));
  const Tensor read = query_((reading.weights * reading.words)[0].sum(0));

  const Tensor query = (1 + read[kSharpness]) * input.text + read.slice(0, 0, kSharpness);
  const Tensor each =
      torch::avg_pool1d(frames.mv(query).unsqueeze(0), kSmoothingFrames, 1, kSmoothingFrames / 2, false, false);
  return torch::cat({each[0] / std::sqrt(frames.size(1)) * 3 + read[kBias], read.slice(0, kWhole)});
}

std::optional<TimeSpan> Finder::find(const std::string& question, VideoFeatureCache& video) {
  const torch::NoGradGuard no_gradients;
  const Tensor all = compute_logits(preprocess_question(question, video)).cpu();
  if (all[-1].item<float>() > 0) return std::nullopt;
  const auto [first, end] = best_run({all.const_data_ptr<float>(), static_cast<size_t>(all.numel() - 1)});
  const double fps = video.get_feature_fps();
  return TimeSpan{static_cast<double>(first) / fps,
                  std::min(static_cast<double>(end) / fps, video.get_whole_span().end_s)};
}

bool Finder::learns_from(const Instruction& instruction) {
  return !instruction.clip || instruction.tells_its_clip() || instruction.tag == kClipTag;
}

Tensor Finder::compute_loss(const Instruction& instruction, const Input& input, double feature_fps) {
  const Tensor all = compute_logits(input);
  Tensor of_whole = torch::softplus(instruction.clip ? all[-1] : -all[-1]);
  if (!instruction.clip) return of_whole;
  const Tensor times_s = (torch::arange(all.size(0) - 1, all.options()) + 0.5) / feature_fps;
  const Tensor inside = (times_s >= instruction.clip->start_s) & (times_s < instruction.clip->end_s);
  return 0.3 * of_whole + 3 * torch::binary_cross_entropy_with_logits(all.slice(0, 0, -1), inside.to(all.dtype()));
}

}  // namespace vitreo
