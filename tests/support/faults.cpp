// Preloaded into the program, this brings about the faults that a shell cannot. Each has its own variable.
#include <dlfcn.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string_view>

namespace {

/// Even root must then heed permissions.
__attribute__((constructor)) void give_up_privileges() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> none{};
  if (std::getenv("WITHOUT_PRIVILEGES") != nullptr) syscall(SYS_capset, &header, none.data());
}

bool is_past(const char* variable, std::atomic<long>& count) {
  const char* most = std::getenv(variable);
  return most != nullptr && ++count > std::strtol(most, nullptr, 10);
}

/// Counts the writes to files in a folder named `out`.
bool is_full(int descriptor) {
  static std::atomic<long> writes = 0;
  std::error_code ignored;
  const std::string file = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored);
  if (!file.contains("/out/") || !is_past("DISK_FULL_AFTER", writes)) return false;
  errno = ENOSPC;
  return true;
}

PFN_vkGetDeviceProcAddr find_in_device = nullptr;
PFN_vkQueueSubmit submit = nullptr;

VkResult submit_until_lost(VkQueue queue, uint32_t count, const VkSubmitInfo* work, VkFence fence) {
  static std::atomic<long> submissions = 0;
  return is_past("DEVICE_LOST_AFTER", submissions) ? VK_ERROR_DEVICE_LOST : submit(queue, count, work, fence);
}

PFN_vkVoidFunction find_in_failing_device(VkDevice device, const char* name) {
  if (std::string_view(name) == "vkGetDeviceProcAddr")
    return reinterpret_cast<PFN_vkVoidFunction>(find_in_failing_device);
  if (std::string_view(name) != "vkQueueSubmit") return find_in_device(device, name);
  submit = reinterpret_cast<PFN_vkQueueSubmit>(find_in_device(device, name));
  return reinterpret_cast<PFN_vkVoidFunction>(submit_until_lost);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name): not our names
extern "C" ssize_t write(int descriptor, const void* bytes, size_t count) {
  return is_full(descriptor) ? -1 : syscall(SYS_write, descriptor, bytes, count);
}

extern "C" ssize_t writev(int descriptor, const iovec* parts, int count) {
  return is_full(descriptor) ? -1 : syscall(SYS_writev, descriptor, parts, count);
}

extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
  const auto find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(RTLD_NEXT, "vkGetInstanceProcAddr"));
  if (std::string_view(name) == "vkGetInstanceProcAddr")
    return reinterpret_cast<PFN_vkVoidFunction>(vkGetInstanceProcAddr);
  if (std::string_view(name) != "vkGetDeviceProcAddr") return find(instance, name);
  find_in_device = reinterpret_cast<PFN_vkGetDeviceProcAddr>(find(instance, name));
  return reinterpret_cast<PFN_vkVoidFunction>(find_in_failing_device);
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
