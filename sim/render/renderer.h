#pragma once

#include "data/source/image_batch.h"
#include "sim/render/frame.h"
#include "sim/render/renderer_options.h"

namespace vitreo {

struct RendererStatistics {
  size_t frame_count = 0;
  size_t submission_count = 0;
  size_t eye_map_count = 0;
};

/// Renders frames of any eyes and scenes with compute shaders. Several threads may call it; their submissions overlap
/// each other's planning and transfers.
class Renderer {
 public:
  Renderer(const std::shared_ptr<gpu::Device>& device, RendererOptions options);
  ~Renderer();
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;

  /// The renderer that a process's simulators share, and with it one memory budget.
  static std::shared_ptr<Renderer> open();

  /// The frames must agree in the shape of each stream. With an importer that can map this device's memory, the
  /// images stay there; otherwise they are copied to the host.
  Batch render(std::span<const Frame> frames, std::span<const Stream> streams, MemoryImporter* importer = nullptr);

  const gpu::PhysicalDeviceInfo& get_device_info() const;
  RendererStatistics get_statistics() const;

  /// The sums since the last call, if the options ask for them.
  gpu::DeviceTimes take_device_times();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace vitreo
