#include "trainer/vidlm/projector.h"

#include <torch/torch.h>

#include "trainer/models/layers.h"
#include "trainer/models/time_convolution.h"

namespace vitreo {
namespace {

namespace nn = torch::nn;

constexpr int64_t kHidden = 128;
constexpr double kUsualFrames = 16;

}  // namespace

Projector::Projector(int64_t features, int64_t width, const VidlmSettings& settings, double word_size)
    : frames_per_token_(settings.frames_per_token),
      word_size_(word_size),
      each_(register_module("each", perceptron(features, kHidden))),
      last_(register_module("last", nn::Sequential(nn::Linear(2 * kHidden, width)))),
      change_(register_module("change", nn::Conv1d(kHidden, kHidden, 3))) {
  if (settings.summaries == 0) return;
  look_ = register_module("look", nn::Linear(kHidden, settings.summaries));
  overall_ = register_module("overall", nn::Linear(3 * kHidden, kHidden));
  say_ = register_module(
      "say", nn::Sequential(nn::LayerNorm(nn::LayerNormOptions({kHidden})), nn::Linear(kHidden, 2 * kHidden),
                            nn::GELU(), nn::Linear(2 * kHidden, width)));
  // As one row each, these take AdamW's steps: their rows have nothing to do with each other.
  topics_ = register_parameter("topics", torch::randn({1, settings.summaries, kHidden}));
  labels_ = register_parameter("labels", 0.05 * torch::randn({1, settings.summaries, width}));
}

Tensor Projector::in_context(const Tensor& frames, const Tensor& present) {
  const Tensor x = each_->forward(frames) * present;
  return (x + torch::gelu(convolve_in_time(x, {change_->weight, change_->bias, {-1, 0, 1}}))) * present;
}

Tensor Projector::summaries(const Tensor& frames, const Tensor& present) {
  const Tensor x = in_context(frames, present);
  // The sum counts events, and the greatest value keeps one that lasts a single frame.
  const Tensor all =
      overall_(torch::cat({x.sum(1) / present.sum(1), x.sum(1) / kUsualFrames, (x + present.log()).amax(1)}, 1));
  const Tensor seen = (look_(x) + present.log()).softmax(1).transpose(1, 2).bmm(x);
  return unit(say_->forward(seen + topics_ + all.unsqueeze(1)));
}

Tensor Projector::labels() const { return unit(labels_[0]); }

void Projector::keep_summaries() {
  for (const auto& named : named_parameters()) named.value().requires_grad_(named.key().starts_with("last."));
}

Tensor Projector::forward(const Tensor& frames) {
  const Tensor clip = frames.flatten(1).unsqueeze(0);
  const Tensor present = torch::ones_like(clip.slice(2, 0, 1));
  const Tensor x = in_context(clip, present)[0].t();
  // What lasts only a frame, such as a grasp, must survive beside what lasts all through.
  const Tensor pooled =
      torch::cat({torch::avg_pool1d(x, frames_per_token_), torch::max_pool1d(x, frames_per_token_)}).t();
  Tensor tokens = last_->forward(pooled);
  const int64_t width = tokens.size(1);
  tokens = torch::rms_norm(tokens, {width});
  if (say_) tokens = torch::cat({std::sqrt(width) * (labels() + summaries(clip, present)[0]), tokens});
  return word_size_ * tokens.view({-1, 1, 1, width});
}

Tensor unit(const Tensor& vectors) {
  return nn::functional::normalize(vectors, nn::functional::NormalizeFuncOptions().dim(-1));
}

Tensor fuse_frequencies(const Tensor& clip, const Tensor& whole) {
  const auto one_head = [](const Tensor& tokens) { return tokens.reshape({1, 1, -1, tokens.size(3)}); };
  return clip + torch::scaled_dot_product_attention(one_head(clip), one_head(whole), one_head(whole)).view_as(clip);
}

}  // namespace vitreo
