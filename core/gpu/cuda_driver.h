#pragma once

#include <string>
#include <vector>

#include "core/gpu/external_memory.h"

// The CUDA driver API, loaded at run time, so that the build needs no CUDA toolkit.
namespace vitreo::cuda {

struct DeviceInfo {
  int index = 0;  ///< The ordinal that the CUDA runtime and LibTorch use.
  DeviceUuid uuid{};
  std::string name;
};

/// Whether NVIDIA's CUDA driver is installed and initializes, even if CUDA_VISIBLE_DEVICES hides every device.
bool has_driver();

/// The devices that CUDA_VISIBLE_DEVICES leaves visible.
const std::vector<DeviceInfo>& list_devices();

/// The device on which this process both renders and trains, or null if none is visible. By default its index is the
/// local rank modulo the device count.
const DeviceInfo* get_selected_device();

/// Overrides the default. Call it before the first use of Vulkan or LibTorch.
void select_device(int index);

/// Imports into the primary context of the selected device; null if there is no such device. `record_release` records
/// an event on the legacy default stream, so work on a non-blocking stream must keep the memory's owner alive.
MemoryImporter* get_memory_importer();

/// The selected device's memory.
struct MemoryInfo {
  size_t free_bytes = 0;
  size_t total_bytes = 0;
};
MemoryInfo get_memory_info();

/// Copies from the selected device to the host, and waits for the copy.
void copy_to_host(uint8_t* destination, const uint8_t* source, size_t byte_count);

}  // namespace vitreo::cuda
