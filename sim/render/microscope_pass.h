#pragma once

#include "sim/render/mesh_pass.h"
#include "sim/render/renderer_options.h"

namespace vitreo {

/// Where the packed images of a submission go. A stream that is not requested has the address 0.
struct MicroscopeOutputs {
  gpu::DeviceAddress rgb = 0;
  gpu::DeviceAddress mask = 0;
  gpu::DeviceAddress depth = 0;
};

/// Draws tools, shadows and flaps into layers, then shades the pixels.
class MicroscopePass {
 public:
  MicroscopePass(gpu::CommandQueue& queue, RasterizerMode mode)
      : mode_(mode), samples_(queue), block_flags_(queue), layers_(queue), planes_(queue) {}

  /// All frames have the same image size.
  void record(gpu::CommandList& commands, std::span<const ResidentFrame> frames, const MeshBatch& meshes, Side side,
              MicroscopeOutputs outputs);

  /// A jaw can be a two-hundredth of the image wide, and needs a few samples across.
  static uint get_samples_per_side(Size size);

 private:
  class Submission;

  RasterizerMode mode_;
  gpu::ScratchBuffer samples_;
  gpu::ScratchBuffer block_flags_;
  gpu::ScratchBuffer layers_;
  gpu::ScratchBuffer planes_;
};

}  // namespace vitreo
