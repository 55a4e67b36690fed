#include "trainer/data/feature_extractor.h"

#include <torch/torch.h>

#include "trainer/data/worker_guard.h"
#include "trainer/models/device.h"

namespace vitreo {
namespace {

/// A CPU is fastest on what fits its cache.
int64_t get_inference_batch_size(torch::Device device, int64_t pixels_per_frame) {
  if (!uses_gpu_code_path(device)) return std::max<int64_t>(1'250'000 / pixels_per_frame, 1);
  return std::bit_floor<uint64_t>(std::max<int64_t>(16'000'000 / pixels_per_frame, 1));
}

Tensor pad_rows(const Tensor& rows, int64_t row_count) {
  if (rows.size(0) == row_count) return rows;
  return rows.index_select(0, torch::arange(row_count, rows.device()).clamp_max_(rows.size(0) - 1));
}

/// Calls `encode(images, first, count)` on chunks, of which the last is padded, since cuDNN plans anew for each shape.
template <class Encode>
Tensor encode_in_chunks(const Model& model, const Tensor& pixels, const Encode& encode) {
  const torch::NoGradGuard no_gradients;
  std::vector<Tensor> features;
  int64_t first = 0;
  for (const Tensor& chunk : pixels.split(get_inference_batch_size(model.device(), pixels.size(1) * pixels.size(2)))) {
    const int64_t count = chunk.size(0);
    const Tensor images = to_unit_range(pad_rows(chunk, get_padded_size(count, model.device())));
    features.push_back(model.features_of(encode(images, first, count)).narrow(0, 0, count));
    first += count;
  }
  return torch::cat(features);
}

}  // namespace

Tensor compute_image_features(const Model& model, const Tensor& pixels) {
  return encode_in_chunks(model, pixels,
                          [&](const Tensor& images, int64_t, int64_t) { return model.image->forward(images, {}); });
}

Tensor compute_scan_features(const Model& model, const Tensor& pixels, double depth_mm, const Tensor& image_features) {
  const Tensor features = encode_in_chunks(model, pixels, [&](const Tensor& scans, int64_t first, int64_t count) {
    return model.oct->forward(scans, torch::full({scans.size(0)}, depth_mm, scans.options()),
                              pad_rows(model.embedding_of(image_features).narrow(0, first, count), scans.size(0)));
  });
  // Black B-scans stand for none.
  return features * (pixels.amax({1, 2, 3}) > 0).unsqueeze(1);
}

Tensor FeatureExtractor::run_encoder(const std::function<Tensor()>& encode) {
  return executor_.run([&] {
    const WorkerGuard guard(model_->device());
    return encode();
  });
}

Tensor FeatureExtractor::get_sample_features(std::span<const FrameSample> samples,
                                             const std::vector<bool>& is_read_whole) {
  std::vector<FrameSample> sparse_samples;
  for (size_t slot = 0; slot < samples.size(); ++slot) {
    if (!is_read_whole[slot]) sparse_samples.push_back(samples[slot]);
  }
  Tensor sparse_features;
  if (!sparse_samples.empty()) {
    const Tensor pixels = reader_->read_samples(sparse_samples, Sensor::microscope);
    sparse_features = run_encoder([&] { return compute_image_features(*model_, pixels); });
  }
  std::vector<Tensor> rows;
  int64_t sparse_index = 0;
  for (const auto& [sequence, frame] : samples) {
    rows.push_back(is_read_whole[rows.size()] ? get_features(*sequence, Sensor::microscope)[frame]
                                              : sparse_features[sparse_index++]);
  }
  return torch::stack(rows);
}

Tensor FeatureExtractor::get_features(const TrainingSequence& sequence, Sensor sensor) {
  constexpr int64_t kFramesPerRead = 256;
  SensorCache& cache = sequence.features;
  const std::scoped_lock lock(cache.mutex);
  if (cache.tensors.contains(sensor)) return cache.tensors[sensor];
  // The B-scans' features depend on the microscope's.
  std::vector<Sensor> sensors = {sensor};
  if (sensor == Sensor::oct && !cache.tensors.contains(Sensor::microscope))
    sensors.insert(sensors.begin(), Sensor::microscope);

  std::map<Sensor, std::vector<Tensor>> chunks;
  for (int64_t first = 0; first < sequence.get_frame_count(); first += kFramesPerRead) {
    const int64_t end = std::min(first + kFramesPerRead, sequence.get_frame_count());
    const std::map<Sensor, Tensor> pixels = reader_->read_range(sequence, sensors, first, end);
    Tensor image_features;
    if (pixels.contains(Sensor::microscope)) {
      image_features = run_encoder([&] { return compute_image_features(*model_, pixels.at(Sensor::microscope)); });
      chunks[Sensor::microscope].push_back(image_features);
    } else {
      image_features = cache.tensors[Sensor::microscope].slice(0, first, end);
    }
    if (sensor != Sensor::oct) continue;
    chunks[sensor].push_back(run_encoder([&] {
      return compute_scan_features(*model_, pixels.at(sensor), sequence.get_target(0, kScanDepthMm), image_features);
    }));
  }
  for (const auto& [computed_sensor, features] : chunks) {
    const Tensor& all = cache.tensors[computed_sensor] = torch::cat(features);
    cache.reservations.push_back(reader_->get_budget().reserve(static_cast<int64_t>(all.nbytes())));
  }
  return cache.tensors[sensor];
}

}  // namespace vitreo
