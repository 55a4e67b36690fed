#pragma once

#include <torch/nn.h>

#include "trainer/recipe.h"

namespace vitreo {

/// Turns Stage A's features of some frames into tokens of a language model: first any summaries of them all, and then
/// a token for every few frames. A summary's token is its label, the same for every video, plus what it says.
class Projector : public torch::nn::Module {
 public:
  /// `word_size` is the root mean square of that model's own embeddings.
  Projector(int64_t features, int64_t width, const VidlmSettings& settings, double word_size);

  /// [frame, 1, 1, feature] to [token, 1, 1, width]
  torch::Tensor forward(const torch::Tensor& frames);

  /// From [clip, frame, feature], with `present` [clip, frame, 1], to unit vectors as [clip, summary, width].
  torch::Tensor summaries(const torch::Tensor& frames, const torch::Tensor& present);

  /// Unit vectors as [summary, width].
  torch::Tensor labels() const;

  /// From here on, only the last layer of the frames' own tokens learns.
  void keep_summaries();

 private:
  torch::Tensor in_context(const torch::Tensor& frames, const torch::Tensor& present);

  int64_t frames_per_token_;
  double word_size_;
  torch::nn::Sequential each_, last_, say_ = nullptr;
  torch::nn::Conv1d change_;
  torch::nn::Linear look_ = nullptr, overall_ = nullptr;
  torch::Tensor topics_, labels_;
};

/// Scales along the last axis to a length of 1.
torch::Tensor unit(const torch::Tensor& vectors);

/// Multi-frequency Fusion Attention, as SurgVidLM's code has it: each of the clip's tokens gains a mean of the whole
/// video's, weighed by their likeness to it. Both are [step, row, column, width].
torch::Tensor fuse_frequencies(const torch::Tensor& clip, const torch::Tensor& whole);

}  // namespace vitreo
