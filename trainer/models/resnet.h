#pragma once

#include "trainer/kernels/cpu_convolution.h"
#include "trainer/models/encoder.h"
#include "trainer/models/normalise.h"

namespace vitreo {

/// A ResNet (He et al., 2016), Wide ResNet or ResNeXt without its classifier, with the tensor names of timm and
/// torchvision. Its depth and widths are those of the tensors.
class ResNet : public torch::nn::Module {
 public:
  ResNet(Tensors tensors, const std::string& origin);

  /// From normalised images as [frame, 3, row, column] to [frame, width].
  Tensor forward(const Tensor& images);

  void train(bool on) override;

  /// The values that the backward pass keeps of one square image.
  int64_t count_saved_values(int64_t side_px) const;

  int64_t width() const { return blocks_.back().path.back().weight.size(0); }

 private:
  /// A convolution and the batch norm after it.
  struct Unit {
    Tensor weight;
    NormState norm;
    int64_t stride = 1;
    int64_t groups = 1;
  };
  struct Block {
    std::vector<Unit> path;
    std::optional<Unit> shortcut;
  };

  Unit adopt(Adoption& stored, const std::string& convolution, const std::string& norm, int64_t channels,
             int64_t stride);

  /// The whole network but its last mean, where `apply(unit, x, relu, shortcut)` runs one unit.
  template <class Map, class Apply, class Pool>
  Map walk(const Map& images, const Apply& apply, const Pool& pool) const;
  Tensor infer_on_cpu(const Tensor& image);

  bool fits_cpu_convolution_ = true;
  std::map<const Unit*, CpuConvolution> folded_;  ///< Each unit as one convolution, until the weights change.
  std::mutex folded_mutex_;
  Unit stem_;
  std::vector<Block> blocks_;
};

/// A pretrained ResNet, averaged over the picture and projected into the shared space.
class ResNetEncoder : public ImageEncoder {
 public:
  /// `parts` has `resnet.*`, `mean` and `deviation`, and may have `project.*`.
  ResNetEncoder(const Tensors& parts, const Recipe& recipe, const std::string& origin);

  EncoderOutput forward(const Tensor& images, const Tensor& gaze) override;
  int64_t estimate_activation_bytes(int64_t side_px, torch::Device device) const override;

  /// Before the projection.
  Tensor pooled(const Tensor& images);

 private:
  Precision precision_;
  std::shared_ptr<ResNet> resnet_;
  Tensor mean_, deviation_;
  torch::nn::Linear project_, estimate_;
};

}  // namespace vitreo
