#pragma once

#include "sim/render/mesh_pass.h"

namespace vitreo {

/// A volume is slices parallel to the scan along the tool, as far across as they are long.
VITREO_ENUM(ScanKind, along, across, volume)

/// Where the images of a submission go. A stream that is not requested has the address 0.
struct OctOutputs {
  gpu::DeviceAddress grey = 0;
  gpu::DeviceAddress mask = 0;
};

/// Cuts the meshes with each scan's plane, then follows each beam through the eye.
class BScanPass {
 public:
  explicit BScanPass(gpu::CommandQueue& queue);

  /// All frames have the same scan size and, for a volume, slice count.
  void record(gpu::CommandList& commands, std::span<const ResidentFrame> frames, const MeshBatch& meshes, ScanKind kind,
              OctOutputs outputs);

 private:
  gpu::Buffer speckle_table_;
  gpu::ScratchBuffer hits_;
};

}  // namespace vitreo
