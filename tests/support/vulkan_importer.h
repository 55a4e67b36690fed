#pragma once

#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include <atomic>
#include <vector>

#include "core/error.h"
#include "core/gpu/external_memory.h"

namespace vitreo {

/// Takes CUDA's part on a CPU: imports exported memory into a second Vulkan device, and maps it there.
class VulkanImporter : public MemoryImporter {
 public:
  explicit VulkanImporter(DeviceUuid uuid) : uuid_(uuid) {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instance_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                             .pApplicationInfo = &application};
    check_result(vkCreateInstance(&instance_info, nullptr, &instance_));
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    const char* extension = VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME;
    const VkDeviceCreateInfo device_info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                         .queueCreateInfoCount = 1,
                                         .pQueueCreateInfos = &queue,
                                         .enabledExtensionCount = 1,
                                         .ppEnabledExtensionNames = &extension};
    check_result(vkCreateDevice(find_physical_device(), &device_info, nullptr, &device_));
  }

  ~VulkanImporter() override {
    vkDestroyDevice(device_, nullptr);
    vkDestroyInstance(instance_, nullptr);
  }

  DeviceUuid get_device_uuid() const override { return uuid_; }

  std::unique_ptr<ImportedMemory> import_memory(int file_descriptor, size_t byte_count) override {
    ++import_count;
    if (refuses) {
      close(file_descriptor);
      throw Failure("the test's importer refuses");
    }
    return std::make_unique<Memory>(*this, file_descriptor, byte_count);
  }

  bool refuses = false;
  bool is_busy = false;  ///< Whether the consumer's work on released memory is still queued.
  std::atomic<int> import_count = 0;

 private:
  class Memory : public ImportedMemory {
   public:
    Memory(const VulkanImporter& importer, int file_descriptor, size_t byte_count) : importer_(importer) {
      const VkImportMemoryFdInfoKHR source{VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, nullptr,
                                           VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT, file_descriptor};
      const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &source, byte_count, 0};
      check_result(vkAllocateMemory(importer.device_, &info, nullptr, &memory_));
      check_result(vkMapMemory(importer.device_, memory_, 0, VK_WHOLE_SIZE, 0, &address_));
    }
    ~Memory() override { vkFreeMemory(importer_.device_, memory_, nullptr); }

    uint8_t* get_address() const override { return static_cast<uint8_t*>(address_); }
    void record_release() noexcept override { was_released_ = true; }
    bool is_idle() const override { return was_released_ && !importer_.is_busy; }

   private:
    const VulkanImporter& importer_;
    VkDeviceMemory memory_ = nullptr;
    void* address_ = nullptr;
    bool was_released_ = false;
  };

  static void check_result(VkResult result) { check_invariant(result == VK_SUCCESS, "the Vulkan call succeeds"); }

  VkPhysicalDevice find_physical_device() const {
    uint32_t count = 0;
    vkEnumeratePhysicalDevices(instance_, &count, nullptr);
    std::vector<VkPhysicalDevice> devices(count);
    vkEnumeratePhysicalDevices(instance_, &count, devices.data());
    for (VkPhysicalDevice device : devices) {
      VkPhysicalDeviceIDProperties ids{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
      VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
      vkGetPhysicalDeviceProperties2(device, &properties);
      if (std::ranges::equal(ids.deviceUUID, uuid_)) return device;
    }
    throw Failure("no Vulkan device has the renderer's UUID");
  }

  DeviceUuid uuid_;
  VkInstance instance_ = nullptr;
  VkDevice device_ = nullptr;
};

}  // namespace vitreo
