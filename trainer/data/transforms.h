#pragma once

#include <torch/types.h>

#include "data/warp.h"
#include "trainer/data/image_transform.h"

// Applies the transforms of augmentation.h on the pixels' device, without synchronizing with the host.
namespace vitreo {

using torch::Tensor;

class ImageAugmenter {
 public:
  struct Options {
    BorderMode border = BorderMode::zeros;

    /// False skips the passes for fields that no transform sets.
    bool blurs = true;
    bool is_photometric = true;
  };

  ImageAugmenter(torch::Device device, Options options);

  /// From bytes as [frame, row, column, channel] and ImageTransforms as [frame, parameter], to floats of about [0, 1]
  /// as [frame, channel, row, column], channels last in memory.
  Tensor augment_images(const Tensor& pixels, const Tensor& transforms) const;

  /// The same for pairs of B-scans as `preprocess_frames` returns them, with transforms as [frame, scan, parameter].
  Tensor augment_scans(const Tensor& pixels, const Tensor& transforms) const;

  /// What `augment_images` runs on a GPU. On a CPU, kernels on bytes give the same within rounding, faster.
  Tensor augment_with_tensor_operations(const Tensor& pixels, const Tensor& transforms) const;

 private:
  Options options_;
  Tensor noise_table_;
};

/// `images` is [frame, 3, row, column] in [0, 1], and `transforms` holds a ViewTransform in each row.
Tensor apply_view_transforms(const Tensor& images, const Tensor& transforms);

}  // namespace vitreo
