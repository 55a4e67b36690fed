#pragma once

#include <torch/nn.h>

namespace vitreo {

/// Picks out the words of a question that matter, from a language model's embeddings of them.
class WordReader : public torch::nn::Module {
 public:
  static constexpr int64_t kHidden = 96;

  struct Reading {
    torch::Tensor words;    ///< [question, word, kHidden], each in the light of its neighbours.
    torch::Tensor weights;  ///< [question, word, 1]
    torch::Tensor kept;     ///< The same: 0 for padding and for the words that training drops.
  };

  WordReader(int64_t width, double word_dropout);

  /// `embedded` is [question, word, width], and `present` [question, word, 1] is 0 for padding.
  Reading read(const torch::Tensor& embedded, const torch::Tensor& present);

 private:
  double word_dropout_;
  torch::nn::Linear word_, attention_;
  torch::nn::Conv1d phrase_;
};

}  // namespace vitreo
