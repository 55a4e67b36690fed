#include "core/gpu/device_lease.h"

#include <unistd.h>

#include "core/error.h"

namespace vitreo::cuda {

DeviceLease lease_device(const std::vector<DeviceInfo>& devices, const fs::path& lock_directory) {
  check_invariant(!devices.empty(), "there is a device to lease");
  for (int tenant = 0;; ++tenant) {
    for (const DeviceInfo& device : devices) {
      const std::string name =
          fmt::format("vitreo-{}-gpu-{:02x}-{}.lock", getuid(), fmt::join(device.uuid, ""), tenant);
      auto lock = std::make_unique<FileLock>(lock_directory / name, false);
      if (lock->is_held()) return {device.index, std::move(lock)};
    }
  }
}

}  // namespace vitreo::cuda
