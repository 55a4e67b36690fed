#pragma once

#include "trainer/data/training_sequence.h"

namespace vitreo {

/// Fetches frames to the training device, as `preprocess_frames` returns them. A frame has the same bytes whether or
/// not it comes from the cache. Thread-safe.
class FrameReader {
 public:
  FrameReader(const Recipe& recipe, torch::Device device);

  MemoryBudget& get_budget() { return budget_; }

  /// Where the budget is spent: on the training device if it is a small part of its memory, and otherwise on the host.
  torch::Device get_cache_device() const { return cache_device_; }

  /// Caches all frames of those `sensors` that the sequence has, if the budget allows.
  void cache_sequence(const TrainingSequence& sequence, std::vector<Sensor> sensors);

  /// Frames `first` to below `end`. The sensors that are not cached share one read.
  std::map<Sensor, Tensor> read_range(const TrainingSequence& sequence, const std::vector<Sensor>& sensors,
                                      int64_t first, int64_t end) const;

  /// Frames of any sequences that have the sensor. Those that are not cached share one read for each source and shape.
  Tensor read_samples(std::span<const FrameSample> samples, Sensor sensor) const;

 private:
  std::map<Sensor, Tensor> read_from_source(const TrainingSequence& sequence, const std::vector<Sensor>& sensors,
                                            int64_t first, int64_t end) const;
  void warn_of_repeated_rendering(SampleSource& source);

  const InputSettings* input_;
  torch::Device device_;
  torch::Device cache_device_;
  MemoryBudget budget_;
  std::atomic_flag has_warned_;
};

}  // namespace vitreo
