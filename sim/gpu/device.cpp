#include <dlfcn.h>

#include <cstdlib>
#include <map>

#include "core/assets.h"
#include "core/error.h"
#include "core/files.h"
#include "core/gpu/cuda_driver.h"
#include "core/ranks.h"
#include "core/text.h"
#include "sim/gpu/handles.h"

namespace vitreo {

/// The compiled shaders. Defined by cmake/embed.cmake.
const EmbeddedFiles& embedded_shaders();

}  // namespace vitreo

namespace vitreo::gpu {
namespace {

/// A conda environment's loader does not look in its own prefix, where lavapipe and the validation layer are.
void add_prefix_to_loader_paths() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&vkCreateInstance), &library) == 0) return;
  const fs::path share = fs::path(library.dli_fname).parent_path().parent_path() / "share/vulkan";
  if (fs::exists(share / "icd.d")) setenv("VK_ADD_DRIVER_FILES", (share / "icd.d").c_str(), 0);
  if (fs::exists(share / "explicit_layer.d")) setenv("VK_ADD_LAYER_PATH", (share / "explicit_layer.d").c_str(), 0);
}

VKAPI_ATTR vk::Bool32 VKAPI_CALL store_validation_message(vk::DebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                                          vk::DebugUtilsMessageTypeFlagsEXT /*types*/,
                                                          const vk::DebugUtilsMessengerCallbackDataEXT* data,
                                                          void* user) {
  auto& instance = *static_cast<Instance*>(user);
  const std::scoped_lock lock(instance.mutex);
  if (instance.validation_message.empty()) instance.validation_message = data->pMessage;
  return vk::False;
}

/// The first queue family that has all of the `required` capabilities and none of the `excluded`.
std::optional<uint32_t> find_queue_family(const vk::raii::PhysicalDevice& physical, vk::QueueFlags required,
                                          vk::QueueFlags excluded = {}) {
  const auto families = physical.getQueueFamilyProperties();
  for (uint32_t i = 0; i < families.size(); ++i) {
    if ((families[i].queueFlags & (required | excluded)) == required) return i;
  }
  return std::nullopt;
}

bool is_selected_in_cuda(const PhysicalDeviceInfo& info) {
  return !info.is_cpu && cuda::get_selected_device() != nullptr && cuda::get_selected_device()->uuid == info.uuid;
}

std::string find_unusable_reason(const vk::raii::PhysicalDevice& physical, const PhysicalDeviceInfo& info) {
  constexpr uint32_t kNvidiaVendorId = 0x10de;
  const vk::PhysicalDeviceProperties properties = physical.getProperties();
  if (properties.apiVersion < vk::ApiVersion13) return "lacks Vulkan 1.3";
  if (!find_queue_family(physical, vk::QueueFlagBits::eCompute)) return "lacks a compute queue";
  const auto features = physical.getFeatures2<vk::PhysicalDeviceFeatures2, vk::PhysicalDeviceVulkan12Features>()
                            .get<vk::PhysicalDeviceVulkan12Features>();
  if (features.scalarBlockLayout == vk::False) return "lacks scalarBlockLayout";
  if (features.storageBuffer8BitAccess == vk::False) return "lacks storageBuffer8BitAccess";
  if (properties.vendorID == kNvidiaVendorId && cuda::has_driver() &&
      !std::ranges::contains(cuda::list_devices(), info.uuid, &cuda::DeviceInfo::uuid))
    return "is hidden from CUDA, as by CUDA_VISIBLE_DEVICES";
  return "";
}

PhysicalDeviceInfo query_device_info(const vk::raii::PhysicalDevice& physical) {
  const auto properties = physical.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceDriverProperties,
                                                  vk::PhysicalDeviceIDProperties>();
  const auto& general = properties.get<vk::PhysicalDeviceProperties2>().properties;
  const auto& driver = properties.get<vk::PhysicalDeviceDriverProperties>();
  PhysicalDeviceInfo info{general.deviceName, fmt::format("{} {}", driver.driverName.data(), driver.driverInfo.data()),
                          properties.get<vk::PhysicalDeviceIDProperties>().deviceUUID,
                          general.deviceType == vk::PhysicalDeviceType::eCpu};
  for (const vk::ExtensionProperties& extension : physical.enumerateDeviceExtensionProperties())
    info.can_export_memory |= std::string_view(extension.extensionName) == vk::KHRExternalMemoryFdExtensionName;
  const vk::PhysicalDeviceMemoryProperties memory = physical.getMemoryProperties();
  for (const vk::MemoryHeap& heap : std::span(memory.memoryHeaps).first(memory.memoryHeapCount)) {
    if (heap.flags & vk::MemoryHeapFlagBits::eDeviceLocal) info.memory_bytes = std::max(info.memory_bytes, heap.size);
  }
  info.unusable_reason = find_unusable_reason(physical, info);
  return info;
}

std::vector<std::pair<PhysicalDeviceInfo, vk::raii::PhysicalDevice>> rank_devices(const Instance& instance) {
  std::vector<std::pair<PhysicalDeviceInfo, vk::raii::PhysicalDevice>> devices;
  for (const vk::raii::PhysicalDevice& physical : instance.instance.enumeratePhysicalDevices())
    devices.emplace_back(query_device_info(physical), physical);
  std::ranges::stable_sort(devices, {}, [](const auto& device) {
    return std::tuple(!is_selected_in_cuda(device.first), device.first.is_cpu,
                      device.second.getProperties().deviceType != vk::PhysicalDeviceType::eDiscreteGpu);
  });
  return devices;
}

void select_physical_device(Device::Handles& handles) {
  const char* requested = std::getenv("VITREO_VULKAN_DEVICE");
  auto devices = rank_devices(handles.instance);
  std::erase_if(devices, [&](const auto& device) {
    return !device.first.unusable_reason.empty() ||
           (requested != nullptr && !lower(device.first.name).contains(lower(requested)));
  });
  if (devices.empty() && requested != nullptr)
    throw InputError("VITREO_VULKAN_DEVICE: no usable Vulkan device is named {:?}; `vitreo doctor` lists them",
                     requested);
  if (devices.empty()) throw Failure("no usable Vulkan device; `vitreo doctor` says what each lacks");
  // Without CUDA to assign them, the ranks of a machine take its best devices in turn.
  std::erase_if(devices, [best = devices[0].first.name](const auto& device) { return device.first.name != best; });
  const size_t index = is_selected_in_cuda(devices[0].first) ? 0 : ranks::get_local_rank() % devices.size();
  std::tie(handles.info, handles.physical) = std::move(devices[index]);
}

void create_logical_device(Device::Handles& handles) {
  using Capability = vk::QueueFlagBits;
  handles.compute_family = find_queue_family(handles.physical, Capability::eCompute).value_or(0);
  handles.transfer_family =
      find_queue_family(handles.physical, Capability::eTransfer, Capability::eCompute | Capability::eGraphics)
          .value_or(handles.compute_family);
  const float priority = 1;
  std::vector<vk::DeviceQueueCreateInfo> queues = {{{}, handles.compute_family, 1, &priority}};
  if (handles.transfer_family != handles.compute_family) queues.push_back({{}, handles.transfer_family, 1, &priority});
  const std::vector<const char*> extensions(handles.info.can_export_memory ? 1 : 0,
                                            vk::KHRExternalMemoryFdExtensionName);
  const vk::StructureChain chain(vk::DeviceCreateInfo({}, queues, {}, extensions),
                                 vk::PhysicalDeviceVulkan12Features()
                                     .setScalarBlockLayout(vk::True)
                                     .setStorageBuffer8BitAccess(vk::True)
                                     .setBufferDeviceAddress(vk::True),
                                 vk::PhysicalDeviceVulkan13Features().setMaintenance4(vk::True));
  handles.device = handles.physical.createDevice(chain.get<vk::DeviceCreateInfo>());
  handles.compute_queue = handles.device.getQueue(handles.compute_family, 0);
  handles.transfer_queue = handles.device.getQueue(handles.transfer_family, 0);
  const vk::PushConstantRange push_constants(vk::ShaderStageFlagBits::eCompute, 0, kMaxPushConstantBytes);
  handles.pipeline_layout = handles.device.createPipelineLayout({{}, {}, push_constants});

  VmaAllocatorCreateInfo allocator_info{};
  allocator_info.flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT;
  allocator_info.instance = *handles.instance.instance;
  allocator_info.physicalDevice = *handles.physical;
  allocator_info.device = *handles.device;
  allocator_info.vulkanApiVersion = vk::ApiVersion13;
  VmaAllocator allocator = nullptr;
  if (vmaCreateAllocator(&allocator_info, &allocator) != VK_SUCCESS)
    throw Failure("Vulkan: cannot create the memory allocator");
  handles.allocator.reset(allocator);
}

}  // namespace

Instance::Instance() : context(&vkGetInstanceProcAddr) {
  static std::once_flag once;
  std::call_once(once, add_prefix_to_loader_paths);
  const vk::ApplicationInfo application("vitreo", 1, "vitreo", 1, vk::ApiVersion13);
  const bool validate = std::getenv("VITREO_VULKAN_VALIDATION") != nullptr;
  const std::vector<const char*> layers(validate ? 1 : 0, "VK_LAYER_KHRONOS_validation");
  const std::vector<const char*> extensions(validate ? 1 : 0, vk::EXTDebugUtilsExtensionName);
  try {
    instance = context.createInstance({{}, &application, layers, extensions});
  } catch (const vk::IncompatibleDriverError&) {
    throw Failure(
        "no Vulkan device: no driver was found; install your GPU's driver, or mesa-lavapipe to render on the CPU");
  }
  if (!validate) return;
  using Severity = vk::DebugUtilsMessageSeverityFlagBitsEXT;
  messenger = instance.createDebugUtilsMessengerEXT({{},
                                                     Severity::eWarning | Severity::eError,
                                                     vk::DebugUtilsMessageTypeFlagBitsEXT::eValidation,
                                                     store_validation_message,
                                                     this});
}

void Instance::check_validation() {
  const std::scoped_lock lock(mutex);
  if (!validation_message.empty()) throw Failure("Vulkan validation: {}", std::exchange(validation_message, {}));
}

vk::Pipeline Device::Handles::get_pipeline(const Kernel& kernel) {
  CachedPipeline& cached = [&]() -> CachedPipeline& {
    const std::scoped_lock lock(pipelines_mutex);
    return pipelines[kernel];
  }();
  const std::scoped_lock lock(cached.mutex);
  if (*cached.pipeline) return cached.pipeline;
  const std::string_view code = embedded_shaders().at(std::string(kernel.shader) + ".spv");
  std::vector<vk::SpecializationMapEntry> entries;
  entries.reserve(kernel.constants.size());
  for (uint32_t id = 0; id < kernel.constants.size(); ++id)
    entries.emplace_back(id, id * sizeof(uint32_t), sizeof(uint32_t));
  const vk::SpecializationInfo constants(entries.size(), entries.data(), sizeof kernel.constants,
                                         kernel.constants.data());
  translate_errors([&] {
    const vk::raii::ShaderModule shader =
        device.createShaderModule({{}, code.size(), reinterpret_cast<const uint32_t*>(code.data())});
    cached.pipeline = device.createComputePipeline(
        nullptr, {{}, {{}, vk::ShaderStageFlagBits::eCompute, shader, "main", &constants}, pipeline_layout});
  });
  return cached.pipeline;
}

std::vector<PhysicalDeviceInfo> list_devices() {
  const Instance instance;
  return {std::from_range, rank_devices(instance) | std::views::keys};
}

Device::Device() : handles_(std::make_unique<Handles>()) {
  select_physical_device(*handles_);
  handles_->translate_errors([&] { create_logical_device(*handles_); });
}

Device::~Device() = default;

const PhysicalDeviceInfo& Device::get_info() const { return handles_->info; }

}  // namespace vitreo::gpu
