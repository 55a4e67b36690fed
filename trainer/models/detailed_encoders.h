#pragma once

#include "trainer/models/tip_finder.h"

// Encoders that are learnt from scratch and keep spatial detail. They also give Extras.
namespace vitreo {

/// Finds the tip coarsely, then looks about it as an eye does, sharply in the middle and far out to the sides. There it
/// finds the tip again, both jaws and the tip's shadow, whose places tell the closure and the height.
class FoveaEncoder : public TipFinder {
 public:
  FoveaEncoder(const ModelSettings& settings, int image_px);

  EncoderOutput forward(const Tensor& images, const Tensor& gaze) override;

 private:
  struct Look {
    Tensor features;
    Tensor marks;
    Tensor tips_px;
  };

  Look look(const Tensor& images, const Tensor& gaze);

  int64_t shrinking_;  ///< Of the frame, for the coarse view.
  int64_t glimpse_px_;
  double reach_px_;
  std::vector<torch::nn::Sequential> down_, within_;
  std::vector<torch::nn::Conv2d> marks_;
  torch::nn::Sequential last_, measure_, project_;
  torch::nn::Linear estimate_;
};

/// Folds the B-scans into one column, in which it finds the rows of the tip and the surface. The microscope's embedding
/// then attends to that column, which corrects the distance between those rows.
class FusingOctEncoder : public OctEncoder {
 public:
  explicit FusingOctEncoder(const ModelSettings& settings);

  EncoderOutput forward(const Tensor& scans, const Tensor& depth_mm, const Tensor& microscope) override;

 private:
  Tensor column_of(const Tensor& scans);

  torch::nn::Sequential fold_, context_, project_, fuse_;
  std::vector<torch::nn::Sequential> along_;
  torch::nn::Linear place_, marks_, query_, estimate_, fused_estimate_;
};

}  // namespace vitreo
