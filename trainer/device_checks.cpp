#include <torch/torch.h>

#include "core/error.h"
#include "trainer/data/preprocessing.h"
#include "trainer/models/device.h"

namespace vitreo {

std::string check_training_device() {
  constexpr double kMaxRelativeError = 5e-3;  // TF32 has 10 bits of mantissa
  const Tensor images = torch::arange(2 * 8 * 16 * 16).sin().view({2, 8, 16, 16});
  const Tensor kernels = torch::arange(8 * 8 * 3 * 3).square().cos().view({8, 8, 3, 3});
  const auto run_convolution = [&](torch::Device device, torch::Dtype type) {
    const Tensor input = images.to(device, type, false, true).requires_grad_();
    const Tensor weight = kernels.to(device, type, false, true).requires_grad_();
    const Tensor output = torch::conv2d(input, weight);
    output.square().sum().backward();
    return std::array{output.detach().cpu(), input.grad().cpu(), weight.grad().cpu()};
  };
  const auto actual = run_convolution(get_training_device(DeviceChoice::automatic), torch::kFloat32);
  const auto expected = run_convolution(torch::kCPU, torch::kFloat64);
  double max_error = 0;
  for (size_t i = 0; i < actual.size(); ++i) {
    const auto error = ((actual.at(i) - expected.at(i)).norm() / expected.at(i).norm()).item<double>();
    if (!(error <= kMaxRelativeError)) {
      throw Failure("a convolution on {} has a relative error of {:.1e}, above {:.0e}",
                    describe_training_device(DeviceChoice::automatic), error, kMaxRelativeError);
    }
    max_error = std::max(max_error, error);
  }
  return fmt::format("A convolution ran forward and backward, within {:.0e} of the CPU's in double precision.",
                     max_error);
}

std::string check_handover(SampleSource& source) {
  const torch::Device device = get_training_device(DeviceChoice::automatic);
  const std::vector<FrameRef> frames = frame_range(0, 0, 1);
  const std::vector<Stream> streams = get_streams(Sensor::microscope);
  const ImageBatch images = read_for_device(source, frames, streams, device).at(Stream::microscope);
  const Tensor actual = copy_to_device_async(device, wrap_as_tensor(images)).clone().cpu();
  const Tensor expected = wrap_as_tensor(source.read(frames, streams).at(Stream::microscope));
  if (!actual.equal(expected)) {
    throw Failure("{} of a frame's {} bytes changed on their way from the renderer to the trainer",
                  (actual != expected).sum().item<int64_t>(), expected.numel());
  }
  if (images.memory_space == MemorySpace::device) return "A frame reached the trainer in shared device memory.";
  return device.is_cpu() ? "A frame reached the trainer in host memory."
                         : "A frame reached the trainer by a copy through host memory.";
}

}  // namespace vitreo
