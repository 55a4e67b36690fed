#pragma once

#include <cstdint>
#include <span>

#include "sim/gpu/device.h"

namespace vitreo::gpu {

/// Shaders reach all memory through device addresses; there are no descriptors or images.
using DeviceAddress = uint64_t;

/// Copies share one allocation, which keeps its device alive. The initial contents are undefined.
class Buffer {
 public:
  enum class Kind : uint8_t {
    host,        ///< Mapped and cached. A GPU's shaders reach it slowly.
    device,      ///< Not mapped.
    exportable,  ///< Device memory in a dedicated allocation; it needs PhysicalDeviceInfo::can_export_memory.
  };

  Buffer(const Device& device, size_t byte_count, Kind kind);

  size_t get_byte_count() const;
  DeviceAddress get_address() const;

  /// Of a Kind::host buffer.
  std::span<std::byte> get_mapped_bytes() const;

  /// Hands a Kind::exportable buffer to another API.
  std::unique_ptr<ImportedMemory> export_to(MemoryImporter& importer) const;

  struct Handles;
  const Handles& get_handles() const { return *handles_; }

 private:
  std::shared_ptr<Handles> handles_;
};

struct BufferRange {
  DeviceAddress get_address() const { return buffer.get_address() + offset; }

  Buffer buffer;
  size_t offset;
  size_t byte_count;
};

inline size_t divide_up(size_t value, size_t divisor) { return (value + divisor - 1) / divisor; }
inline size_t round_up(size_t value, size_t multiple) { return divide_up(value, multiple) * multiple; }

/// Of every range that this layer hands out.
constexpr size_t kBufferAlignment = 256;

}  // namespace vitreo::gpu
