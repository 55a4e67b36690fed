#include "trainer/data/frame_reader.h"

#include <torch/torch.h>

#include "core/gpu/cuda_driver.h"
#include "core/log.h"
#include "trainer/models/device.h"

namespace vitreo {
namespace {

/// A budget above this fraction of the GPU's memory is spent in host memory instead.
constexpr double kMaxDeviceMemoryFraction = 0.25;

torch::Device choose_cache_device(torch::Device device, double budget_bytes) {
  if (device.is_cpu()) return device;
  const auto total_bytes = static_cast<double>(cuda::get_memory_info().total_bytes);
  return budget_bytes <= kMaxDeviceMemoryFraction * total_bytes ? device : torch::kCPU;
}

/// Undefined if the sensor's frames are not cached.
Tensor find_cached_pixels(const TrainingSequence& sequence, Sensor sensor) {
  const std::scoped_lock lock(sequence.pixels.mutex);
  const auto found = sequence.pixels.tensors.find(sensor);
  return found == sequence.pixels.tensors.end() ? Tensor() : found->second;
}

}  // namespace

FrameReader::FrameReader(const Recipe& recipe, torch::Device device)
    : input_(&recipe.input),
      device_(device),
      cache_device_(choose_cache_device(device, 1e9 * recipe.data.memory_gb)),
      budget_(static_cast<int64_t>(1e9 * recipe.data.memory_gb)) {}

std::map<Sensor, Tensor> FrameReader::read_from_source(const TrainingSequence& sequence,
                                                       const std::vector<Sensor>& sensors, int64_t first,
                                                       int64_t end) const {
  if (sensors.empty()) return {};
  std::vector<FrameRef> frames;
  for (int64_t frame = first; frame < end; ++frame) frames.push_back(sequence.get_frame_ref(frame));
  std::vector<Stream> streams;
  for (const Sensor sensor : sensors) streams.append_range(get_streams(sensor));
  const Batch batch = read_for_device(*sequence.source, frames, streams, device_);
  std::map<Sensor, Tensor> pixels;
  for (const Sensor sensor : sensors) pixels[sensor] = preprocess_frames(batch, sensor, *input_, device_);
  return pixels;
}

void FrameReader::warn_of_repeated_rendering(SampleSource& source) {
  if (source.renderer().empty() || source.renders_on_gpu() || has_warned_.test_and_set()) return;
  log("The window's frames exceed data.memory_gb, so the CPU renders some each time they are drawn. Raising it, "
      "lowering data.window or setting data.store would be faster.");
}

void FrameReader::cache_sequence(const TrainingSequence& sequence, std::vector<Sensor> sensors) {
  // Rendering again on the GPU is faster than a copy from the host.
  if (cache_device_ != device_ && sequence.source->renders_on_gpu()) return;
  SensorCache& cache = sequence.pixels;
  const std::scoped_lock lock(cache.mutex);
  std::erase_if(sensors, [&](Sensor sensor) {
    return cache.tensors.contains(sensor) || (sensor == Sensor::oct && !sequence.has_oct);
  });
  if (sensors.empty()) return;
  int64_t frame_bytes = 0;
  for (const Sensor sensor : sensors) {
    frame_bytes += sensor == Sensor::microscope ? 3 * input_->image_px * input_->image_px
                                                : 2 * input_->scan_px.width * input_->scan_px.height;
  }
  const int64_t frame_count = sequence.get_frame_count();
  MemoryBudget::Reservation reservation = budget_.try_reserve(frame_bytes * frame_count);
  if (!reservation) return warn_of_repeated_rendering(*sequence.source);

  std::map<Sensor, std::vector<Tensor>> chunks;
  for (int64_t first = 0; first < frame_count; first += get_frames_per_read(device_)) {
    const int64_t end = std::min(first + get_frames_per_read(device_), frame_count);
    for (const auto& [sensor, pixels] : read_from_source(sequence, sensors, first, end))
      chunks[sensor].push_back(pixels.to(cache_device_));
  }
  // Concatenation copies, which hands the renderer's buffers back.
  for (const Sensor sensor : sensors) cache.tensors[sensor] = concatenate_frames(sensor, chunks[sensor]);
  cache.reservations.push_back(std::move(reservation));
}

std::map<Sensor, Tensor> FrameReader::read_range(const TrainingSequence& sequence, const std::vector<Sensor>& sensors,
                                                 int64_t first, int64_t end) const {
  std::map<Sensor, Tensor> pixels;
  std::vector<Sensor> uncached;
  for (const Sensor sensor : sensors) {
    if (const Tensor cached = find_cached_pixels(sequence, sensor); cached.defined()) {
      pixels[sensor] = copy_to_device_async(device_, cached.slice(0, first, end));
    } else {
      uncached.push_back(sensor);
    }
  }
  pixels.merge(read_from_source(sequence, uncached, first, end));
  return pixels;
}

Tensor FrameReader::read_samples(std::span<const FrameSample> samples, Sensor sensor) const {
  std::vector<Tensor> rows(samples.size());
  std::vector<size_t> pending;
  for (size_t slot = 0; slot < samples.size(); ++slot) {
    if (const Tensor cached = find_cached_pixels(*samples[slot].sequence, sensor); cached.defined()) {
      rows[slot] = copy_to_device_async(device_, cached.narrow(0, samples[slot].frame, 1));
    } else {
      pending.push_back(slot);
    }
  }
  while (!pending.empty()) {
    const TrainingSequence& leader = *samples[pending[0]].sequence;
    std::vector<size_t> slots;
    std::vector<FrameRef> frames;
    for (const size_t slot : std::exchange(pending, {})) {
      const TrainingSequence& sequence = *samples[slot].sequence;
      const bool shares_read = sequence.source == leader.source && sequence.info->streams == leader.info->streams;
      (shares_read ? slots : pending).push_back(slot);
      if (shares_read) frames.push_back(sequence.get_frame_ref(samples[slot].frame));
    }
    Tensor pixels = preprocess_frames(read_for_device(*leader.source, frames, get_streams(sensor), device_), sensor,
                                      *input_, device_);
    if (slots.size() == samples.size()) return pixels;
    for (size_t i = 0; i < slots.size(); ++i) rows[slots[i]] = pixels.narrow(0, static_cast<int64_t>(i), 1);
  }
  return concatenate_frames(sensor, std::move(rows));
}

}  // namespace vitreo
