#pragma once

#include <torch/types.h>

#include "trainer/trainer.h"

// From a source's images to the model's input, on the model's device. Training and inference share these functions.
namespace vitreo {

using torch::Tensor;

/// The largest square in the centre of an image.
struct CentreCrop {
  explicit CentreCrop(ImageShape shape)
      : side(std::min(shape.width, shape.height)), left((shape.width - side) / 2), top((shape.height - side) / 2) {}
  int side, left, top;
};

VITREO_ENUM(Sensor, microscope, oct)

std::vector<Stream> get_streams(Sensor sensor);

/// The step between the frames that are taken from a video of `fps`, to come nearest to `input.fps`.
size_t get_frame_stride(double fps, const InputSettings& input);

/// The number of consecutive frames of a sequence to read at once.
inline int64_t get_frames_per_read(torch::Device device) { return device.is_cpu() ? 64 : 256; }

/// If `device` is a GPU and the source renders on it, the images stay in its memory.
Batch read_for_device(SampleSource& source, std::span<const FrameRef> frames, std::span<const Stream> streams,
                      torch::Device device);

/// [frame, row, column, channel], sharing the memory of `images`, whether on the host or on the GPU.
Tensor wrap_as_tensor(const ImageBatch& images);

/// Resizes bytes as [frame, row, column, channel], with antialiasing.
Tensor resize_bytes(const Tensor& bytes, Size size);

/// One sensor's frames as bytes on `device`, cropped and resized, [frame, row, column, channel]. The two B-scans are
/// two channels, but each is contiguous in memory.
Tensor preprocess_frames(const Batch& batch, Sensor sensor, const InputSettings& input, torch::Device device,
                         const ScanWindow& scan_window = {});

/// Concatenates results of `preprocess_frames`, keeping their memory layout.
Tensor concatenate_frames(Sensor sensor, std::vector<Tensor> chunks);

/// From bytes as [frame, row, column, channel] to floats in [0, 1] as [frame, channel, row, column], with the same
/// memory layout. `gains`, if defined, are factors as [frame, channel].
Tensor to_unit_range(const Tensor& bytes, const Tensor& gains = {});

}  // namespace vitreo
