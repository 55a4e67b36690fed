#include "trainer/models/presence_heads.h"

#include <torch/torch.h>

#include "trainer/models/layers.h"

namespace vitreo {
namespace {

constexpr int64_t kPresenceChannels = 48;

torch::nn::Sequential make_accepting_classifier(int64_t input_count, int64_t hidden_count, int64_t output_count) {
  constexpr double kInitialLogit = 2;
  torch::nn::Linear output(hidden_count, output_count);
  torch::nn::init::zeros_(output->weight);
  torch::nn::init::constant_(output->bias, kInitialLogit);
  return torch::nn::Sequential(torch::nn::Linear(input_count, hidden_count), torch::nn::GELU(), output);
}

}  // namespace

PresenceHeads::PresenceHeads(int64_t feature_count) {
  backbone_ = register_module(
      "backbone",
      convolutions({{3, 16, {2, 2}, {4, 4}}, {16, 24, {2, 2}}, {24, 32, {2, 2}}, {32, kPresenceChannels, {2, 2}}}));
  domain_ = register_module("domain", make_accepting_classifier(2 * kPresenceChannels + 3, kPresenceChannels, 1));
  instrument_ = register_module("instrument", make_accepting_classifier(feature_count, 256, 2));
}

Tensor PresenceHeads::compute_domain_logits(const Tensor& images) {
  const Tensor maps = backbone_->forward(images.contiguous(torch::MemoryFormat::ChannelsLast));
  // On a logarithmic scale, a blank frame is far from even a faint retina.
  const Tensor log_contrasts = (images.std({2, 3}) + 0.01).log() + 2;
  return domain_->forward(torch::cat({maps.mean({2, 3}), 0.3 * maps.amax({2, 3}), log_contrasts}, 1)).squeeze(1);
}

Tensor PresenceHeads::compute_instrument_logits(const Tensor& features) { return instrument_->forward(features); }

}  // namespace vitreo
