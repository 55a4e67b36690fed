#include "core/gpu/cuda_driver.h"

#include <dlfcn.h>
#include <unistd.h>

#include <optional>

#include "core/error.h"
#include "core/ranks.h"

namespace vitreo::cuda {
namespace {

// The few values and layouts of the driver's stable ABI that are used here.
constexpr int kSuccess = 0;
constexpr int kErrorNoDevice = 100;
constexpr int kErrorNotReady = 600;
constexpr unsigned kEventDisableTiming = 2;
using Handle = void*;

struct ExternalMemoryDescriptor {
  int handle_type = 1;  // an opaque file descriptor
  alignas(8) std::array<int, 4> handle{};
  uint64_t byte_count = 0;
  unsigned flags = 1;  // a dedicated allocation
  std::array<unsigned, 16> reserved{};
};
static_assert(sizeof(ExternalMemoryDescriptor) == 104);

struct MappedBufferDescriptor {
  uint64_t offset = 0;
  uint64_t byte_count = 0;
  unsigned flags = 0;
  std::array<unsigned, 16> reserved{};
};

void* get_library() {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return library;
}

/// The argument types must be exactly those of the driver's function.
template <class... Arguments>
int call(const char* function, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(get_library(), function))(arguments...);
}

void check_status(int status, const char* function) {
  if (status == kSuccess) return;
  const char* description = "unknown error";
  call("cuGetErrorString", status, &description);
  throw Failure("CUDA: {} failed with status {}: {}", function, status, description != nullptr ? description : "");
}

template <class... Arguments>
void call_checked(const char* function, Arguments... arguments) {
  check_status(call(function, arguments...), function);
}

std::optional<int> selected_index;

/// Makes the selected device's primary context current on this thread while it lives.
class ContextGuard {
 public:
  ContextGuard() {
    static const Handle context = [] {
      int device = 0;
      Handle primary = nullptr;
      call_checked("cuDeviceGet", &device, get_selected_device()->index);
      call_checked("cuDevicePrimaryCtxRetain", &primary, device);
      return primary;
    }();
    call("cuCtxPushCurrent_v2", context);
  }
  ~ContextGuard() {
    Handle popped = nullptr;
    call("cuCtxPopCurrent_v2", &popped);
  }
  ContextGuard(const ContextGuard&) = delete;
  ContextGuard& operator=(const ContextGuard&) = delete;
};

class CudaImportedMemory : public ImportedMemory {
 public:
  /// Destroying the object also undoes an import that failed part-way.
  void import(int file_descriptor, size_t byte_count) {
    const ContextGuard context;
    const ExternalMemoryDescriptor descriptor{.handle = {file_descriptor}, .byte_count = byte_count};
    const int status = call("cuImportExternalMemory", &memory_, &descriptor);
    if (status != kSuccess) close(file_descriptor);
    check_status(status, "cuImportExternalMemory");
    const MappedBufferDescriptor range{.byte_count = byte_count};
    call_checked("cuExternalMemoryGetMappedBuffer", &address_, memory_, &range);
    call_checked("cuEventCreate", &release_event_, kEventDisableTiming);
  }

  ~CudaImportedMemory() override {
    if (memory_ == nullptr) return;
    const ContextGuard context;
    if (release_event_ != nullptr) {
      call("cuEventSynchronize", release_event_);
      call("cuEventDestroy_v2", release_event_);
    }
    if (address_ != nullptr) call("cuMemFree_v2", address_);
    call("cuDestroyExternalMemory", memory_);
  }

  uint8_t* get_address() const override { return address_; }

  void record_release() noexcept override {
    const ContextGuard context;
    call("cuEventRecord", release_event_, Handle{});
  }

  bool is_idle() const override {
    const ContextGuard context;
    const int status = call("cuEventQuery", release_event_);
    if (status != kErrorNotReady) check_status(status, "cuEventQuery");
    return status == kSuccess;
  }

 private:
  Handle memory_ = nullptr;
  uint8_t* address_ = nullptr;
  Handle release_event_ = nullptr;
};

class CudaMemoryImporter : public MemoryImporter {
 public:
  DeviceUuid get_device_uuid() const override { return get_selected_device()->uuid; }

  std::unique_ptr<ImportedMemory> import_memory(int file_descriptor, size_t byte_count) override {
    auto memory = std::make_unique<CudaImportedMemory>();
    memory->import(file_descriptor, byte_count);
    return memory;
  }
};

}  // namespace

bool has_driver() {
  static const int status = get_library() != nullptr ? call("cuInit", 0U) : -1;
  return status == kSuccess || status == kErrorNoDevice;
}

const std::vector<DeviceInfo>& list_devices() {
  static const std::vector<DeviceInfo> devices = [] {
    int count = 0;
    if (!has_driver() || call("cuDeviceGetCount", &count) != kSuccess) count = 0;
    std::vector<DeviceInfo> visible(count);
    for (int index = 0; index < count; ++index) {
      int device = 0;
      std::array<char, 256> name{};
      call_checked("cuDeviceGet", &device, index);
      call_checked("cuDeviceGetUuid_v2", visible[index].uuid.data(), device);
      call_checked("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device);
      visible[index].index = index;
      visible[index].name = name.data();
    }
    return visible;
  }();
  return devices;
}

const DeviceInfo* get_selected_device() {
  const std::vector<DeviceInfo>& devices = list_devices();
  return devices.empty() ? nullptr : &devices[selected_index.value_or(ranks::get_local_rank()) % devices.size()];
}

void select_device(int index) { selected_index = index; }

MemoryImporter* get_memory_importer() {
  static CudaMemoryImporter importer;
  return get_selected_device() != nullptr ? &importer : nullptr;
}

MemoryInfo get_memory_info() {
  const ContextGuard context;
  MemoryInfo info;
  call_checked("cuMemGetInfo_v2", &info.free_bytes, &info.total_bytes);
  return info;
}

void copy_to_host(uint8_t* destination, const uint8_t* source, size_t byte_count) {
  const ContextGuard context;
  call_checked("cuMemcpyDtoH_v2", destination, source, byte_count);
}

}  // namespace vitreo::cuda
