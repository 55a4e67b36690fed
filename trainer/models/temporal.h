#pragma once

#include <torch/nn.h>

#include "eval/metrics/predictions.h"
#include "trainer/models/time_convolution.h"
#include "trainer/recipe.h"

namespace vitreo {

/// An offline model sees later frames too. An online one pads on the left only.
VITREO_ENUM(Sight, offline, online)

inline Sight sight_of(Method method) { return method == Method::online ? Sight::online : Sight::offline; }

/// MS-TCN++ (Li et al., 2020) with a second head, which regresses jaw closure and squeezed distance.
class TemporalModel : public torch::nn::Module {
 public:
  struct Output {
    torch::Tensor phase_logits;  ///< [stage, sequence, phase, time]; the last stage is the answer.
    torch::Tensor estimates;     ///< [sequence, 2 or 3, time]
  };

  /// What an online model keeps of one video's past: for each dilated convolution, a ring of its last inputs.
  struct Memory {
    std::map<const void*, torch::Tensor> rings;
    int64_t frames = 0;
  };

  TemporalModel(const ModelSettings& settings, int64_t features, int64_t phases, Sight sight);

  /// `features` is [sequence, feature, time]. `present` is [sequence, 1, time], 0 where a sequence has been padded;
  /// padding changes no other frame's output. With a `memory`, they are the next frame of one video, at constant cost.
  Output forward(const torch::Tensor& features, const torch::Tensor& present, Memory* memory = nullptr);

  /// No frame changes the output further away than this many frames.
  int64_t reach() const { return reach_; }

 private:
  /// Each layer has one dilated convolution or, in the first stage, two.
  struct Layer {
    std::vector<torch::nn::Conv1d> dilated;
    torch::nn::Conv1d mix = nullptr;
  };
  struct Stage {
    torch::nn::Conv1d in = nullptr;
    std::vector<Layer> layers;
    torch::nn::Conv1d out = nullptr;
  };

  torch::nn::Conv1d convolution(const std::string& name, int64_t in, int64_t out, int64_t dilation = 0);
  TimeKernel kernel_of(const torch::nn::Conv1d& layer) const;
  TimeKernel folded(const Layer& layer) const;
  torch::Tensor convolve(const torch::nn::Conv1d& kernel, const torch::Tensor& x, Memory* memory,
                         const Afterwards& afterwards = {}) const;
  torch::Tensor regress(const torch::Tensor& features, const torch::Tensor& context, Memory* memory) const;
  torch::Tensor run_layers(const Stage& stage, const torch::Tensor& input, const torch::Tensor& present,
                           Memory* memory) const;

  Sight sight_;
  double dropout_;
  int64_t reach_ = 0;
  std::vector<Stage> stages_;
  torch::nn::Conv1d regress_hidden_ = nullptr;
  torch::nn::Conv1d regress_out_ = nullptr;
};

}  // namespace vitreo
