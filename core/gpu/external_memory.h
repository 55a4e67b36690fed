#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

// How device memory passes from the API that renders to the API that consumes it, without either's headers.
namespace vitreo {

using DeviceUuid = std::array<uint8_t, 16>;

/// An exported allocation, mapped into the consumer's address space.
class ImportedMemory {
 public:
  ImportedMemory() = default;
  virtual ~ImportedMemory() = default;
  ImportedMemory(const ImportedMemory&) = delete;
  ImportedMemory& operator=(const ImportedMemory&) = delete;

  virtual uint8_t* get_address() const = 0;

  /// Marks the end of the consumer's work on the memory; that work may still be queued.
  virtual void record_release() noexcept = 0;

  /// Whether all work that was queued before the last `record_release` has finished. It does not block.
  virtual bool is_idle() const = 0;
};

class MemoryImporter {
 public:
  MemoryImporter() = default;
  virtual ~MemoryImporter() = default;
  MemoryImporter(const MemoryImporter&) = delete;
  MemoryImporter& operator=(const MemoryImporter&) = delete;

  virtual DeviceUuid get_device_uuid() const = 0;

  /// Imports a dedicated allocation from an opaque file descriptor, which it then owns. Throws Failure if the driver
  /// refuses.
  virtual std::unique_ptr<ImportedMemory> import_memory(int file_descriptor, size_t byte_count) = 0;
};

}  // namespace vitreo
