#pragma once

#include "sim/gpu/command_list.h"

namespace vitreo {

/// A GPU draws all triangles at once, with atomics. Those are slow on a CPU, which draws large triangles in turn.
enum class RasterizerMode : uint8_t { gpu, cpu };

/// How work is divided. No image depends on these.
struct RendererOptions {
  /// A CPU is fastest with submissions that fit its cache; a GPU needs large ones.
  static RendererOptions for_gpu(size_t memory_bytes);
  static RendererOptions for_device(const gpu::PhysicalDeviceInfo& device);

  size_t max_submission_words = 0;  ///< Bounds the largest scratch buffer; a `standard` frame counts about 460,000.
  size_t max_eye_map_bytes = 0;
  RasterizerMode rasterizer = RasterizerMode::gpu;
  gpu::CommandListOptions commands;
};

}  // namespace vitreo
