#include "trainer/torch_state.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/DeviceAccelerator.h>
#include <ATen/autocast_mode.h>
#include <torch/torch.h>

#include <mutex>

#include "trainer/models/device.h"

namespace vitreo {
namespace {

at::Float32Precision get_cudnn_precision(at::Float32Op operation) {
  return at::globalContext().float32Precision(at::Float32Backend::CUDA, operation);
}

/// The settings that all threads share. The first of several overlapping guards saves them, and the last restores them.
class SavedProcessState {
 public:
  SavedProcessState() { c10::set_default_dtype(caffe2::TypeMeta::Make<float>()); }

  ~SavedProcessState() {
    c10::set_default_dtype(default_dtype_);
    at::Context& context = at::globalContext();
    context.setSDPUseCuDNN(uses_cudnn_attention_);
    if (get_cudnn_precision(at::Float32Op::CONV) == convolution_precision_ &&
        get_cudnn_precision(at::Float32Op::RNN) == rnn_precision_)
      return;
    context.setAllowTF32CuDNN(convolution_precision_ == at::Float32Precision::TF32);
    context.setFloat32Precision(at::Float32Backend::CUDA, at::Float32Op::CONV, convolution_precision_);
    context.setFloat32Precision(at::Float32Backend::CUDA, at::Float32Op::RNN, rnn_precision_);
  }

  SavedProcessState(const SavedProcessState&) = delete;
  SavedProcessState& operator=(const SavedProcessState&) = delete;

  static void acquire() {
    const std::scoped_lock lock(mutex);
    if (guard_count++ == 0) instance = std::make_unique<SavedProcessState>();
  }

  static void release() {
    const std::scoped_lock lock(mutex);
    if (--guard_count == 0) instance.reset();
  }

 private:
  static inline std::mutex mutex;
  static inline size_t guard_count = 0;
  static std::unique_ptr<SavedProcessState> instance;

  caffe2::TypeMeta default_dtype_ = c10::get_default_dtype();
  bool uses_cudnn_attention_ = at::globalContext().userEnabledCuDNNSDP();
  at::Float32Precision convolution_precision_ = get_cudnn_precision(at::Float32Op::CONV);
  at::Float32Precision rnn_precision_ = get_cudnn_precision(at::Float32Op::RNN);
};

std::unique_ptr<SavedProcessState> SavedProcessState::instance;

/// Disables autocast for one type of device on this thread, and restores it afterwards.
class SavedAutocastState {
 public:
  explicit SavedAutocastState(c10::DeviceType type) : type_(type) { at::autocast::set_autocast_enabled(type, false); }

  ~SavedAutocastState() {
    at::autocast::set_autocast_enabled(type_, is_enabled_);
    at::autocast::set_autocast_dtype(type_, dtype_);
    at::autocast::set_autocast_cache_enabled(is_cache_enabled_);
  }

  SavedAutocastState(const SavedAutocastState&) = delete;
  SavedAutocastState& operator=(const SavedAutocastState&) = delete;

 private:
  c10::DeviceType type_;
  bool is_enabled_ = at::autocast::is_autocast_enabled(type_);
  bool is_cache_enabled_ = at::autocast::is_autocast_cache_enabled();
  at::ScalarType dtype_ = at::autocast::get_autocast_dtype(type_);
};

/// What only loading a model changes. Loads take turns, so that none saves the state that another has set.
class SavedLoadingState {
 public:
  SavedLoadingState() {
    const std::scoped_lock lock(generator_.mutex());
    random_state_ = generator_.get_state();
  }

  ~SavedLoadingState() {
    if (torch::get_num_threads() != thread_count_) torch::set_num_threads(thread_count_);
    const std::scoped_lock lock(generator_.mutex());
    generator_.set_state(random_state_);
  }

  SavedLoadingState(const SavedLoadingState&) = delete;
  SavedLoadingState& operator=(const SavedLoadingState&) = delete;

 private:
  static inline std::mutex mutex;

  std::scoped_lock<std::mutex> lock_{mutex};
  at::Generator generator_ = at::detail::getDefaultCPUGenerator();
  at::Tensor random_state_;
  int thread_count_ = torch::get_num_threads();
};

/// Asking for the current device would start CUDA, so it is asked only once a model is about to change it.
thread_local std::optional<c10::DeviceIndex> previous_device_index;

}  // namespace

struct TorchStateGuard::Impl {
  Impl() {
    SavedProcessState::acquire();
    previous_device_index.reset();
  }

  ~Impl() {
    if (previous_device_index) at::accelerator::maybeExchangeDevice(*previous_device_index);
    SavedProcessState::release();
  }

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  SavedAutocastState cpu_autocast{c10::kCPU};
  SavedAutocastState cuda_autocast{c10::kCUDA};
  std::optional<SavedLoadingState> loading_state;
};

TorchStateGuard::TorchStateGuard() : impl_(std::make_unique<Impl>()) { impl_->loading_state.emplace(); }

TorchStateGuard::TorchStateGuard(const Recipe& recipe) : impl_(std::make_unique<Impl>()) { configure_cuda(recipe); }

TorchStateGuard::~TorchStateGuard() = default;

void configure_cuda(const Recipe& recipe) {
  const torch::Device device = get_training_device(recipe.device);
  if (!device.is_cuda()) return;
  // cuDNN's attention plans anew for each length of text, which costs far more than attending.
  at::globalContext().setSDPUseCuDNN(false);
  at::globalContext().setAllowTF32CuDNN(recipe.precision != Precision::fp32);
  if (!previous_device_index) previous_device_index = at::accelerator::getDeviceIndex();
  at::accelerator::setDeviceIndex(device.index());
}

void seed_cpu_generator(uint64_t seed) {
  at::Generator generator = at::detail::getDefaultCPUGenerator();
  const std::scoped_lock lock(generator.mutex());
  generator.set_current_seed(seed);
}

}  // namespace vitreo
