#pragma once

#include <torch/nn.h>

#include "trainer/models/device.h"
#include "trainer/recipe.h"
#include "trainer/weights/tensors.h"

// What every encoder into the shared latent space offers.
namespace vitreo {

/// The columns of EncoderOutput::extras. A spread is the scale of a Laplace distribution about a squeezed distance.
enum Extra : uint8_t {
  kLogSpread,
  kSeesLogit,  ///< Whether the microscope shows the tip, or the B-scans show anything.
  kTipShareX,  ///< From the microscope: the tip's place over the frame's side.
  kTipShareY,
  kExtras,
  kOwnDistance = kTipShareX,  ///< From the B-scans: what they say without the microscope.
  kOwnLogSpread = kTipShareY
};

constexpr double kUsualLogSpread = -2.5;

/// What is found in a close look about the tip.
enum MarkKind : uint8_t { kMarkTip, kMarkUpperJaw, kMarkLowerJaw, kMarkShadow, kMarks };

/// What an encoder makes of a batch. Only the first two are always there.
struct EncoderOutput {
  Tensor embedding;  ///< [frame, dimension]; the losses normalise it.
  Tensor estimates;  ///< [frame, 2]: jaw closure and squeezed distance.

  /// Of the microscope, [frame, cell row, cell column] for the tip; of B-scans, [frame, (tip, surface, ...), cell row].
  Tensor location_logits;
  Tensor extras;        ///< [frame, Extra]
  Tensor marks;         ///< [frame, kMarks + 2, cell]: each mark's logits, then the cells' x and y in the frame.
  int64_t cell_px = 1;  ///< Of the location logits.
};

/// Distances span three orders of magnitude, and small ones matter most. Networks regress this function of them.
constexpr double kDistanceKneeUm = 400;
inline Tensor squeeze_distance(const Tensor& distance_um) { return 0.5 * (distance_um / kDistanceKneeUm).asinh(); }
inline Tensor unsqueeze_distance(const Tensor& squeezed) { return kDistanceKneeUm * (2 * squeezed).sinh(); }

/// Where an encoder looks closely, in pixels, and how that view is turned and scaled.
enum Gaze : uint8_t { kGazeX, kGazeY, kGazeAngle, kGazeZoom };

class ImageEncoder : public torch::nn::Module {
 public:
  /// `images` is [frame, 3, row, column] from 0 to 1. Training may give a `gaze`, as [frame, Gaze] with NaN for "find
  /// it yourself"; prediction never does.
  virtual EncoderOutput forward(const Tensor& images, const Tensor& gaze) = 0;

  /// What the backward pass keeps of one frame on `device`; 0 if that is too little to limit a batch.
  virtual int64_t estimate_activation_bytes(int64_t /*side_px*/, torch::Device /*device*/) const { return 0; }
};

class OctEncoder : public torch::nn::Module {
 public:
  static constexpr int kRowStride = 2;

  /// `scans` is [frame, 2, row, column] from 0 to 1, and `depth_mm` [frame] is the height of a scan. The `microscope`'s
  /// embedding may inform the estimates, but never the embedding.
  virtual EncoderOutput forward(const Tensor& scans, const Tensor& depth_mm, const Tensor& microscope) = 0;
};

class TextEncoder : public torch::nn::Module {
 public:
  /// Does the work that no learnt weight affects, so a data loader can do it ahead of the step. The tensors' names
  /// start with `text.`, and they may be on the host. Thread-safe.
  virtual Tensors preprocess(const std::vector<std::string>& texts) = 0;

  /// [text, dimension], from those tensors on the device. `inputs` may hold others too.
  virtual Tensor encode(const Tensors& inputs) = 0;

  /// Both of those.
  Tensor forward(const std::vector<std::string>& texts) {
    Tensors inputs = preprocess(texts);
    const torch::Device device = parameters()[0].device();
    for (auto& [name, tensor] : inputs) tensor = copy_to_device_async(device, tensor);
    return encode(inputs);
  }
};

}  // namespace vitreo
