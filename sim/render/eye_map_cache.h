#pragma once

#include "sim/gpu/command_queue.h"
#include "sim/render/frame.h"

namespace vitreo {

/// Makes each eye's maps on the device, and keeps them until its SimulationModel is destroyed or, the least recently
/// used first, until they exceed a budget. Several threads may call it.
class EyeMapCache {
 public:
  /// The buffers keep the addresses valid, also after the cache has evicted the eye.
  struct ResidentEye {
    EyeMaps maps{};
    std::vector<gpu::Buffer> buffers;
  };

  EyeMapCache(gpu::CommandQueue& queue, size_t max_bytes) : queue_(&queue), max_bytes_(max_bytes) {}

  /// B-scans and their masks need only the vessel map, which takes a fraction of the fundus's time.
  ResidentEye get_eye(const std::shared_ptr<const SimulationModel>& model, bool needs_fundus);

  /// Of an eye with its fundus.
  static size_t get_eye_bytes(const Scene& scene);

  /// How many vessel maps have been painted.
  size_t get_miss_count() const { return miss_count_; }

 private:
  struct Entry {
    std::mutex mutex;  ///< Guards `eye`.
    ResidentEye eye;
    size_t byte_count = 0;
    uint64_t last_use = 0;
  };

  std::shared_ptr<Entry> find_or_insert(const std::shared_ptr<const SimulationModel>& model);

  gpu::CommandQueue* queue_;
  size_t max_bytes_;
  std::mutex mutex_;
  std::map<std::weak_ptr<const SimulationModel>, std::shared_ptr<Entry>, std::owner_less<>> entries_;
  uint64_t use_count_ = 0;
  std::atomic<size_t> miss_count_ = 0;
};

}  // namespace vitreo
