#pragma once

#include <vma/vk_mem_alloc.h>

#include <map>
#include <mutex>
#include <vulkan/vulkan_raii.hpp>

#include "core/error.h"
#include "sim/gpu/command_list.h"

// The Vulkan objects behind this directory's classes. Only its own source files include this.
namespace vitreo::gpu {

/// An instance, with the validation layer's first unreported message.
struct Instance {
  Instance();

  /// Throws that message as a Failure, if there is one.
  void check_validation();

  std::mutex mutex;
  std::string validation_message;
  vk::raii::Context context;
  vk::raii::Instance instance = nullptr;
  vk::raii::DebugUtilsMessengerEXT messenger = nullptr;
};

struct Device::Handles {
  /// Turns an error of the driver, such as a lost device, into a Failure that names the device and a remedy.
  template <class Call>
  auto translate_errors(const Call& call) const {
    try {
      return call();
    } catch (const vk::SystemError& error) {
      throw Failure("the Vulkan device {} failed ({}); check its driver and free memory, then run the command again",
                    info.name, error.what());
    }
  }

  /// Compiles the pipeline at its first use.
  vk::Pipeline get_pipeline(const Kernel& kernel);

  struct CachedPipeline {
    std::mutex mutex;
    vk::raii::Pipeline pipeline = nullptr;
  };

  Instance instance;
  PhysicalDeviceInfo info;
  vk::raii::PhysicalDevice physical = nullptr;
  uint32_t compute_family = 0;
  uint32_t transfer_family = 0;  ///< A copy engine if the device has one, and otherwise `compute_family`.
  vk::raii::Device device = nullptr;
  vk::raii::Queue compute_queue = nullptr;
  vk::raii::Queue transfer_queue = nullptr;
  std::mutex queue_mutex;
  std::unique_ptr<VmaAllocator_T, void (*)(VmaAllocator)> allocator{nullptr, vmaDestroyAllocator};
  vk::raii::PipelineLayout pipeline_layout = nullptr;
  std::mutex pipelines_mutex;
  std::map<Kernel, CachedPipeline> pipelines;
};

struct Buffer::Handles {
  std::shared_ptr<const Device> device;
  std::shared_ptr<VmaAllocation_T> allocation;
  vk::raii::DeviceMemory exportable_memory = nullptr;
  size_t allocation_bytes = 0;
  vk::raii::Buffer buffer = nullptr;
  size_t byte_count = 0;
  DeviceAddress address = 0;
  std::byte* mapped = nullptr;
};

/// The least that Vulkan guarantees.
constexpr uint32_t kMaxPushConstantBytes = 128;

}  // namespace vitreo::gpu
