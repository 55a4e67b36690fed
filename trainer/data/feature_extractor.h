#pragma once

#include "trainer/data/frame_reader.h"
#include "trainer/data/serial_executor.h"
#include "trainer/models/model.h"

namespace vitreo {

/// [frame, feature] from the microscope's preprocessed frames, without gradients.
Tensor compute_image_features(const Model& model, const Tensor& pixels);

/// Likewise from B-scans `depth_mm` high, given the microscope's features of the same frames.
Tensor compute_scan_features(const Model& model, const Tensor& pixels, double depth_mm, const Tensor& image_features);

/// Runs frozen encoders for the data loader, ahead of the steps. Thread-safe.
class FeatureExtractor {
 public:
  FeatureExtractor(const Model& model, FrameReader& reader) : model_(&model), reader_(&reader) {}

  /// [frame, feature] of the whole sequence, which caches them whatever the budget. Only for an encoder whose stage is
  /// over.
  Tensor get_features(const TrainingSequence& sequence, Sensor sensor);

  /// [sample, feature] of the microscope. Samples for which `is_read_whole` is false are encoded alone, and not cached.
  Tensor get_sample_features(std::span<const FrameSample> samples, const std::vector<bool>& is_read_whole);

  /// All encoders run on one thread: that bounds their activations, and cuDNN's plans are cached for each thread.
  Tensor run_encoder(const std::function<Tensor()>& encode);

 private:
  const Model* model_;
  FrameReader* reader_;
  SerialExecutor executor_;
};

}  // namespace vitreo
