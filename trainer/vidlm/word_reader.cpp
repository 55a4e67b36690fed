#include "trainer/vidlm/word_reader.h"

#include <torch/torch.h>

#include "trainer/models/time_convolution.h"

namespace vitreo {

namespace nn = torch::nn;
using torch::Tensor;

WordReader::WordReader(int64_t width, double word_dropout)
    : word_dropout_(word_dropout),
      word_(register_module("word", nn::Linear(width, kHidden))),
      attention_(register_module("attention", nn::Linear(kHidden, 1))),
      phrase_(register_module("phrase", nn::Conv1d(kHidden, kHidden, 5))) {}

WordReader::Reading WordReader::read(const Tensor& embedded, const Tensor& present) {
  const Tensor kept = torch::dropout(present, word_dropout_, is_training());
  Tensor words = word_(torch::layer_norm(embedded, {embedded.size(2)}).mul_(kept)) * present;
  words = words + torch::gelu(convolve_in_time(words, {phrase_->weight, phrase_->bias, {-2, -1, 0, 1, 2}}));
  return {words, (attention_(words) + present.log()).softmax(1), kept};
}

}  // namespace vitreo
