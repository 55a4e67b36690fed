#pragma once

#include <ATen/Parallel.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/GradMode.h>

#include <shared_mutex>

namespace vitreo {

/// Capturing a CUDA graph locks this exclusively, since a call that synchronizes the device, on any thread, would
/// invalidate the capture.
inline std::shared_mutex& get_graph_capture_mutex() {
  static std::shared_mutex mutex;
  return mutex;
}

/// Prepares a thread to load data with LibTorch: sets its device and thread count, and disables gradients. Guards may
/// nest, since glibc's shared mutex prefers readers.
class WorkerGuard {
 public:
  explicit WorkerGuard(c10::Device device) : device_guard_(device) { at::internal::lazy_init_num_threads(); }

 private:
  std::shared_lock<std::shared_mutex> capture_lock_{get_graph_capture_mutex()};
  c10::DeviceGuard device_guard_;
  c10::NoGradGuard no_gradients_;
};

}  // namespace vitreo
