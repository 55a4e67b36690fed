#include "trainer/data/preprocessing.h"

#include <torch/torch.h>

#include "core/error.h"
#include "core/gpu/cuda_driver.h"
#include "trainer/data/scan_resampling.h"
#include "trainer/kernels/scale_bytes.h"
#include "trainer/models/device.h"

namespace vitreo {

Tensor resize_bytes(const Tensor& bytes, Size size) {
  if (bytes.size(1) == size.height && bytes.size(2) == size.width) return bytes;
  const auto resize = [&](const Tensor& images) {
    return torch::_upsample_bilinear2d_aa(images.permute({0, 3, 1, 2}), {size.height, size.width}, false)
        .permute({0, 2, 3, 1});
  };
  // CUDA has no kernel for bytes.
  if (uses_gpu_code_path(bytes.device())) return resize(bytes.to(torch::kFloat32)).round_().to(torch::kUInt8);
  return resize(bytes.contiguous());
}

bool has_scans(const Sequence& sequence) {
  return sequence.streams.contains(Stream::oct_along) && sequence.streams.contains(Stream::oct_across) &&
         !std::isnan(sequence.oct_um_per_row);
}

std::vector<Stream> streams_seen(const Sequence& sequence) {
  if (!sequence.streams.contains(Stream::microscope))
    throw InputError("sequence {} has no microscope stream, which the model needs", sequence.id);
  return has_scans(sequence) ? sequence.main_streams() : get_streams(Sensor::microscope);
}

std::vector<Stream> get_streams(Sensor sensor) {
  if (sensor == Sensor::microscope) return {Stream::microscope};
  return {Stream::oct_along, Stream::oct_across};
}

size_t get_frame_stride(double fps, const InputSettings& input) {
  return std::max<size_t>(std::lround(fps / input.fps), 1);
}

Batch read_for_device(SampleSource& source, std::span<const FrameRef> frames, std::span<const Stream> streams,
                      torch::Device device) {
  return device.is_cuda() ? source.read_to_device(frames, streams, *cuda::get_memory_importer())
                          : source.read(frames, streams);
}

Tensor wrap_as_tensor(const ImageBatch& images) {
  const torch::Device device =
      images.memory_space == MemorySpace::host ? torch::kCPU : get_training_device(DeviceChoice::cuda);
  const std::array<int64_t, 4> shape = {static_cast<int64_t>(images.count), images.shape.height, images.shape.width,
                                        images.shape.channels};
  return at::for_blob(images.data.get(), shape)
      .deleter([owner = images.data](void*) {})
      .options(torch::dtype(torch::kUInt8).device(device))
      .target_device(device)
      .make_tensor();
}

Tensor preprocess_frames(const Batch& batch, Sensor sensor, const InputSettings& input, torch::Device device,
                         const ScanWindow& scan_window) {
  if (sensor == Sensor::oct) {
    const auto get_plane = [&](Stream stream) {
      const Tensor scans = copy_to_device_async(device, wrap_as_tensor(batch.at(stream))).permute({0, 3, 1, 2});
      return resample_scans(scans, get_resampled_size(scan_window, input.scan_px), input.scan_range_db);
    };
    const Tensor planes = torch::cat({get_plane(Stream::oct_along), get_plane(Stream::oct_across)}, 1).contiguous();
    return crop_scans(planes, input.scan_px).permute({0, 2, 3, 1});
  }
  const ImageBatch& images = batch.at(Stream::microscope);
  const CentreCrop crop(images.shape);
  const Tensor whole = copy_to_device_async(device, wrap_as_tensor(images));
  const Tensor centre = whole.narrow(1, crop.top, crop.side).narrow(2, crop.left, crop.side);
  return resize_bytes(centre, {input.image_px, input.image_px}).contiguous();
}

Tensor concatenate_frames(Sensor sensor, std::vector<Tensor> chunks) {
  if (sensor == Sensor::microscope) return torch::cat(chunks);
  for (Tensor& chunk : chunks) chunk = chunk.permute({0, 3, 1, 2});
  return torch::cat(chunks).permute({0, 2, 3, 1});
}

Tensor to_unit_range(const Tensor& bytes, const Tensor& gains) {
  const int64_t channels = bytes.size(3);
  const Tensor factors = (gains.defined() ? gains : torch::ones({bytes.size(0), channels}, bytes.device())) / 255;
  const Tensor planes = bytes.permute({0, 3, 1, 2});
  if (uses_gpu_code_path(bytes.device())) return planes * factors.view({-1, channels, 1, 1});
  const int64_t interleaved = planes.is_contiguous() ? 1 : channels;
  const Tensor dense = interleaved == 1 ? planes : planes.contiguous(torch::MemoryFormat::ChannelsLast);
  Tensor values = torch::empty_like(dense, torch::kFloat32);
  scale_bytes(dense.const_data_ptr<uint8_t>(), factors.numel() / interleaved,
              bytes.size(1) * bytes.size(2) * interleaved, factors.const_data_ptr<float>(), interleaved,
              values.data_ptr<float>());
  return values;
}

}  // namespace vitreo
