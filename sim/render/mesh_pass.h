#pragma once

#include "shaders/shared/mesh_job.h"
#include "sim/gpu/command_queue.h"
#include "sim/render/frame.h"

namespace vitreo {

/// The posed tools and flaps of a submission's frames.
struct MeshBatch {
  PosedMeshes meshes;
  size_t max_tool_triangles = 0;  ///< Of any one instance.
  size_t max_flap_triangles = 0;
};

/// Poses meshes on the device. An instrument's mesh is uploaded once; each frame sends only poses and its flap.
class MeshPass {
 public:
  explicit MeshPass(gpu::CommandQueue& queue) : queue_(&queue), posed_vertices_(queue) {}

  MeshBatch record(gpu::CommandList& commands, std::span<const ResidentFrame> frames);

 private:
  struct ToolBuffers {
    gpu::Buffer vertices;
    gpu::Buffer triangles;
  };

  MeshInstance make_tool_instance(const Frame& frame, const PosedTool& posed);

  gpu::CommandQueue* queue_;
  gpu::ScratchBuffer posed_vertices_;
  std::mutex mutex_;
  std::map<std::weak_ptr<const ToolModel>, ToolBuffers, std::owner_less<>> tool_buffers_;
};

}  // namespace vitreo
