#include "trainer/engine/cuda_graph.h"

#include <c10/core/StreamGuard.h>
#include <dlfcn.h>
#include <torch/torch.h>

#include "core/error.h"
#include "trainer/data/worker_guard.h"

namespace vitreo {
namespace {

/// cudaStreamCaptureModeThreadLocal: other threads may go on allocating memory and querying events.
constexpr int kThreadLocalCapture = 1;

template <class Signature>
Signature* find_function(const char* mangled_name) {
  static void* const library = dlopen("libtorch_cuda.so", RTLD_NOW | RTLD_NOLOAD);
  return library != nullptr ? reinterpret_cast<Signature*>(dlsym(library, mangled_name)) : nullptr;
}

/// In the Itanium ABI, a member function takes its object as the first argument.
struct GraphFunctions {
  c10::MempoolId_t (*create_pool)() = find_function<c10::MempoolId_t()>("_ZN2at4cuda17graph_pool_handleEv");
  void (*construct)(void*, bool) = find_function<void(void*, bool)>("_ZN2at4cuda9CUDAGraphC1Eb");
  void (*destroy)(void*) = find_function<void(void*)>("_ZN2at4cuda9CUDAGraphD1Ev");
  void (*capture_begin)(void*, c10::MempoolId_t, int) = find_function<void(void*, c10::MempoolId_t, int)>(
      "_ZN2at4cuda9CUDAGraph13capture_beginESt4pairIyyE21cudaStreamCaptureMode");
  void (*capture_end)(void*) = find_function<void(void*)>("_ZN2at4cuda9CUDAGraph11capture_endEv");
  void (*replay)(void*) = find_function<void(void*)>("_ZN2at4cuda9CUDAGraph6replayEv");
};

const GraphFunctions& get_graph_functions() {
  static const GraphFunctions functions;
  return functions;
}

/// The default stream cannot be captured. cuBLAS keeps a workspace for each stream, so all captures use the same one.
c10::Stream get_capture_stream(c10::Device device) {
  static const c10::Stream stream = c10::impl::VirtualGuardImpl(device.type()).getStreamFromGlobalPool(device);
  return stream;
}

}  // namespace

bool CudaGraph::is_supported() {
  const auto& [create_pool, construct, destroy, capture_begin, capture_end, replay] = get_graph_functions();
  return create_pool != nullptr && construct != nullptr && destroy != nullptr && capture_begin != nullptr &&
         capture_end != nullptr && replay != nullptr;
}

c10::MempoolId_t CudaGraph::create_memory_pool() { return get_graph_functions().create_pool(); }

CudaGraph::CudaGraph(c10::Device device, c10::MempoolId_t memory_pool, const std::function<void()>& work) {
  const GraphFunctions& functions = get_graph_functions();
  const std::scoped_lock lock(get_graph_capture_mutex());
  torch::cuda::synchronize(device.index());
  const c10::Stream stream = get_capture_stream(device);
  const c10::StreamGuard stream_guard(stream);
  functions.construct(storage_.data(), false);
  functions.capture_begin(storage_.data(), memory_pool, kThreadLocalCapture);
  std::optional<std::string> error_message;
  for (const auto& action : {work, std::function<void()>([&] { functions.capture_end(storage_.data()); })}) {
    try {
      action();
    } catch (const std::exception& error) {
      // The capture must end even if `work` throws, and the first exception names the cause.
      if (!error_message) error_message = error.what();
    }
  }
  if (error_message)
    throw Failure("a step cannot be captured as a CUDA graph; add --set cuda_graphs=false: {}", *error_message);
  stream.synchronize();
}

CudaGraph::~CudaGraph() { get_graph_functions().destroy(storage_.data()); }

void CudaGraph::replay() { get_graph_functions().replay(storage_.data()); }

}  // namespace vitreo
