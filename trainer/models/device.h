#pragma once

#include <ATen/core/Tensor.h>

#include <bit>

#include "trainer/recipe.h"

namespace vitreo {

/// On CUDA, the process's selected device. Asking for CUDA where there is none is an InputError.
c10::Device get_training_device(DeviceChoice choice);

/// Logs "<activity> on <device>", once in a process.
void log_device_once(std::string_view activity, c10::Device device);

/// Whether to use the shapes and operations that suit a GPU: true on one, and on a CPU while a GpuCodePathGuard lives.
bool uses_gpu_code_path(c10::Device device);

/// Lets tests run the GPU's code on a machine without one. It affects every thread.
class GpuCodePathGuard {
 public:
  GpuCodePathGuard();
  ~GpuCodePathGuard();
  GpuCodePathGuard(const GpuCodePathGuard&) = delete;
  GpuCodePathGuard& operator=(const GpuCodePathGuard&) = delete;
};

/// On CUDA the next power of two, so that few shapes need cuDNN plans and graphs; on a CPU `size` itself.
inline int64_t get_padded_size(int64_t size, c10::Device device) {
  return uses_gpu_code_path(device) ? static_cast<int64_t>(std::bit_ceil<uint64_t>(size)) : size;
}

/// Waits for all work that this thread's stream has queued.
void synchronize_stream(c10::Device device);

/// Unlike `to`, it does not wait for the work that a GPU has queued.
inline at::Tensor copy_to_device_async(c10::Device device, const at::Tensor& values) {
  return device.is_cpu() || !values.is_cpu() ? values.to(device) : values.pin_memory().to(device, true);
}

/// Whether the choice means bf16 on that device.
bool uses_bf16(Precision precision, c10::Device device);

/// While it lives, this thread's convolutions and matrix products run in bf16, if the choice means that.
class AutocastGuard {
 public:
  AutocastGuard(Precision precision, c10::Device device);
  ~AutocastGuard();
  AutocastGuard(const AutocastGuard&) = delete;
  AutocastGuard& operator=(const AutocastGuard&) = delete;

 private:
  c10::DeviceType type_;
};

}  // namespace vitreo
