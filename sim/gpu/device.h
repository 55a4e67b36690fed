#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/gpu/external_memory.h"

/// A thin layer over Vulkan for compute shaders. Its headers include none of Vulkan's.
namespace vitreo::gpu {

struct PhysicalDeviceInfo {
  std::string name;
  std::string driver;
  DeviceUuid uuid{};
  bool is_cpu = false;
  bool can_export_memory = false;
  size_t memory_bytes = 0;      ///< Of its largest device-local heap.
  std::string unusable_reason;  ///< Empty if Vitreo can use the device.
};

/// Every Vulkan device in order of preference: the selected CUDA device, discrete GPUs, other GPUs, then the CPU.
std::vector<PhysicalDeviceInfo> list_devices();

/// Must be owned by a shared_ptr.
class Device : public std::enable_shared_from_this<Device> {
 public:
  /// Opens the first usable device whose name contains $VITREO_VULKAN_DEVICE. Having none is a Failure.
  /// With $VITREO_VULKAN_VALIDATION set, any message from the validation layer fails the work that caused it.
  Device();
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  const PhysicalDeviceInfo& get_info() const;

  struct Handles;
  Handles& get_handles() const { return *handles_; }

 private:
  std::unique_ptr<Handles> handles_;
};

}  // namespace vitreo::gpu
