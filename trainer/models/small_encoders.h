#pragma once

#include "trainer/models/tip_finder.h"

// Small encoders, trained from scratch, into the shared latent space.
namespace vitreo {

/// Sees the whole frame coarsely, finds the tip, and looks at the patch around it in full detail.
class GlimpseEncoder : public TipFinder {
 public:
  explicit GlimpseEncoder(const ModelSettings& settings);

  EncoderOutput forward(const Tensor& images, const Tensor& gaze) override;

 private:
  Tensor glimpse(const Tensor& images, const Tensor& centres_px) const;

  int glimpse_px_;
  torch::nn::Sequential close_, project_;
  torch::nn::Linear estimate_;
};

/// Folds the pair of B-scans into one column, in which it finds the rows of the tip, the surface and a few more marks.
class ColumnEncoder : public OctEncoder {
 public:
  ColumnEncoder(const ModelSettings& settings, Size scan_px);

  EncoderOutput forward(const Tensor& scans, const Tensor& depth_mm, const Tensor& microscope) override;

 private:
  torch::nn::Sequential fold_, along_, project_;
  torch::nn::Conv2d marks_;
  torch::nn::Linear estimate_;
};

/// A bag of hashed words, word stems and word pairs, so it needs no vocabulary.
class BagOfWords : public TextEncoder {
 public:
  explicit BagOfWords(const ModelSettings& settings);

  Tensors preprocess(const std::vector<std::string>& texts) override;
  Tensor encode(const Tensors& inputs) override;

 private:
  torch::nn::EmbeddingBag bag_;
  torch::nn::Sequential project_;
};

}  // namespace vitreo
