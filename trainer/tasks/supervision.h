#pragma once

#include "trainer/engine/task.h"
#include "trainer/models/encoder.h"

// What the encoders learn from the simulator's labels. `targets` is [frame, Target], and may cover only the first
// frames.
namespace vitreo {

Losses microscope_supervision(const EncoderOutput& encoded, const Tensor& targets, double weight);

/// `usable` [frame] says which B-scans show anything; the others teach a detailed encoder only that they do not.
Losses oct_supervision(const EncoderOutput& encoded, const Tensor& targets, const Tensor& usable, double weight);

/// The negative log likelihood of a Laplace distribution, which teaches its spread but does not move its centre.
Tensor spread_loss(const Tensor& distance, const Tensor& log_spread, const Tensor& targets);

}  // namespace vitreo
