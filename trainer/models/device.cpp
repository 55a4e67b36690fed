#include "trainer/models/device.h"

#include <ATen/DeviceAccelerator.h>
#include <ATen/autocast_mode.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <torch/torch.h>

#include "core/error.h"
#include "core/gpu/cuda_driver.h"
#include "core/log.h"
#include "trainer/trainer.h"

namespace vitreo {

namespace {

std::atomic<int> gpu_code_path_guard_count = 0;

std::string describe_device(torch::Device device) {
  if (device.is_cpu()) return fmt::format("the CPU, with LibTorch {}", TORCH_VERSION);
  return fmt::format("CUDA device {} ({}), with LibTorch {}", int{device.index()},
                     cuda::list_devices().at(device.index()).name, TORCH_VERSION);
}

}  // namespace

torch::Device get_training_device(DeviceChoice choice) {
  if (choice != DeviceChoice::cpu && torch::cuda::is_available() && cuda::get_selected_device() != nullptr)
    return {torch::kCUDA, static_cast<torch::DeviceIndex>(cuda::get_selected_device()->index)};
  if (choice == DeviceChoice::cuda)
    throw InputError("device: is cuda, but LibTorch finds no CUDA device; `vitreo doctor` says why");
  return torch::kCPU;
}

std::string describe_training_device(DeviceChoice choice) {
  const torch::Device device = get_training_device(choice);
  if (device.is_cuda()) return describe_device(device);
  return fmt::format("{}, as {}", describe_device(device),
                     at::globalContext().hasCUDA() ? "no CUDA device was found or chosen"
                                                   : "this build of it has no CUDA, or no driver for it");
}

void log_device_once(std::string_view activity, torch::Device device) {
  static std::atomic_flag is_logged;
  if (is_logged.test_and_set()) return;
  log("{} on {}", activity, device.is_cpu() ? describe_training_device(DeviceChoice::cpu) : describe_device(device));
}

bool uses_gpu_code_path(torch::Device device) { return !device.is_cpu() || gpu_code_path_guard_count > 0; }
GpuCodePathGuard::GpuCodePathGuard() { ++gpu_code_path_guard_count; }
GpuCodePathGuard::~GpuCodePathGuard() { --gpu_code_path_guard_count; }

void synchronize_stream(torch::Device device) {
  if (device.is_cuda()) at::accelerator::getCurrentStream(device.index()).synchronize();
}

bool uses_bf16(Precision precision, torch::Device device) {
  if (precision != Precision::automatic) return precision == Precision::bf16;
  return device.is_cuda() ? at::detail::getCUDAHooks().supportsBFloat16ConvolutionWithCuDNNv8()
                          : __builtin_cpu_supports("avx512bf16") != 0;
}

AutocastGuard::AutocastGuard(Precision precision, torch::Device device) : type_(device.type()) {
  // Each weight is cast once in a pass anyway, and threads would share the cache.
  at::autocast::set_autocast_cache_enabled(false);
  at::autocast::set_autocast_dtype(type_, torch::kBFloat16);
  at::autocast::set_autocast_enabled(type_, uses_bf16(precision, device));
}

AutocastGuard::~AutocastGuard() { at::autocast::set_autocast_enabled(type_, false); }

}  // namespace vitreo
