#pragma once

#include <c10/core/Allocator.h>

#include <array>
#include <functional>

namespace vitreo {

/// LibTorch's `at::cuda::CUDAGraph`, found at run time, since its header needs the CUDA toolkit and a CPU-only LibTorch
/// lacks its symbols.
class CudaGraph {
 public:
  static bool is_supported();

  /// Graphs that share a pool reuse each other's memory, so each one's outputs are valid only until the next replay.
  static c10::MempoolId_t create_memory_pool();

  /// Captures the kernels that `work` launches, without running them. It waits for the data loader's workers.
  CudaGraph(c10::Device device, c10::MempoolId_t memory_pool, const std::function<void()>& work);
  ~CudaGraph();
  CudaGraph(const CudaGraph&) = delete;
  CudaGraph& operator=(const CudaGraph&) = delete;

  /// Queues them on the current stream.
  void replay();

 private:
  alignas(64) std::array<std::byte, 4096> storage_{};  ///< The object takes under 512 bytes.
};

}  // namespace vitreo
