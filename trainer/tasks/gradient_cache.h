#pragma once

#include "trainer/distributed/batch_shard.h"
#include "trainer/engine/task.h"
#include "trainer/models/encoder.h"

namespace vitreo {

struct MicroBatchPlan {
  int64_t count = 1;
  int64_t retained_count = 1;  ///< Those that keep their activations. The others run forward twice.
};

/// Splits `frame_count` frames into micro-batches of at most `max_size`, when the activations of `capacity` frames fit
/// in memory. With `minimizes_recomputation`, micro-batches are smaller, so that the retained ones fill that memory.
MicroBatchPlan plan_micro_batches(int64_t frame_count, int64_t max_size, int64_t capacity,
                                  bool minimizes_recomputation);

/// How many frames' activations fit on the device, beside `reserved_bytes`. On a CPU it follows from a fixed budget, so
/// that results do not depend on the machine. Collective.
int64_t estimate_frame_capacity(const ImageEncoder& encoder, int side_px, torch::Device device, double reserved_bytes);

struct GradientCachedOutput {
  EncoderOutput output;
  std::function<void(const LastBackward&)> finish_backward;  ///< See StepOutput.
};

/// Encodes a batch in micro-batches, by gradient caching (Gao et al., 2021). The losses see the whole batch; batch norm
/// sees one micro-batch at a time.
GradientCachedOutput encode_with_gradient_cache(ImageEncoder& encoder, const Tensor& images, const Tensor& gaze,
                                                MicroBatchPlan plan);

/// From this rank's shard of the frames to all of them. There may be several views of the frames, one after another.
EncoderOutput all_gather_outputs(EncoderOutput local, const BatchShard& shard);

}  // namespace vitreo
