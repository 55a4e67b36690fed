#pragma once

#include <memory>

#include "core/file_lock.h"
#include "core/gpu/cuda_driver.h"

namespace vitreo::cuda {

/// A claim on one device, which lasts until it is destroyed or the process ends.
struct DeviceLease {
  int index;
  std::unique_ptr<FileLock> lock;
};

/// Claims a device that the fewest of this user's processes have claimed through `lock_directory`. Locks are named by
/// UUID, so processes agree whatever their CUDA_VISIBLE_DEVICES. `devices` must not be empty.
DeviceLease lease_device(const std::vector<DeviceInfo>& devices, const fs::path& lock_directory);

}  // namespace vitreo::cuda
