#pragma once

#include <torch/types.h>

#include "trainer/trainer.h"

namespace vitreo {

using torch::Tensor;

/// The columns of a tensor of targets. Positions are in the pixels that the model sees, and NaN is a missing label.
enum Target : uint8_t {
  kJawClosure,
  kDistanceUm,
  kTipX,
  kTipY,
  kJawAX,
  kJawAY,
  kJawBX,
  kJawBY,
  kShadowX,
  kShadowY,
  kKnowsTools,  ///< 1 if the sequence labels its tools, so that missing labels mean that none is in view.
  kTipRow,
  kSurfaceRow,
  kPhase,
  kInstrument,
  kScanDepthMm,
  kScanLossDb,     ///< 0 where it is not known, and NaN for a frame that lacks its B-scans.
  kHasInstrument,  ///< See PresenceLabels.
  kHasForceps,
  kTargets
};

/// [frame, Target] on the host, for every `stride`th frame. A sequence without a microscope stream is an InputError.
Tensor compute_targets(const Sequence& sequence, size_t stride, const InputSettings& input,
                       const std::vector<std::string>& phases);

}  // namespace vitreo
