#pragma once

#include <optional>

#include "sim/gpu/buffer.h"

namespace vitreo::gpu {

/// Buffers that another API has imported. Exporting and importing take milliseconds, so they are reused.
class ExportPool {
 public:
  struct Lease {
    Buffer buffer;
    /// In the importer's address space. The buffer returns to the pool with the last owner, which may outlive the pool.
    std::shared_ptr<uint8_t[]> imported;
  };

  /// Buffers that are not leased take at most `max_idle_bytes`.
  ExportPool(const Device& device, size_t max_idle_bytes);

  /// Nothing if `importer` uses another device or refuses this one's memory. It must outlive the pool and its leases.
  std::optional<Lease> acquire(size_t byte_count, MemoryImporter& importer);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace vitreo::gpu
