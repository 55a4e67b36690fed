#pragma once

#include <mutex>

#include "trainer/data/memory_budget.h"
#include "trainer/data/preprocessing.h"
#include "trainer/data/targets.h"

namespace vitreo {

/// Tensors by sensor that are computed on first use.
struct SensorCache {
  std::mutex mutex;  ///< Held while they are computed.
  std::map<Sensor, Tensor> tensors;
  std::vector<MemoryBudget::Reservation> reservations;
};

/// One sequence's metadata at the model's frame rate, and the caches that live as long as it is in the window.
/// Constructing it reads no pixels.
struct TrainingSequence {
  TrainingSequence(SampleSource& sample_source, size_t source_index, const InputSettings& input,
                   const std::vector<std::string>& phases)
      : source(&sample_source),
        index(source_index),
        info(source->get_sequence_info(index)),
        stride(get_frame_stride(info->fps, input)),
        fps(info->fps / static_cast<double>(stride)),
        targets(compute_targets(*info, stride, input, phases)),
        has_oct(has_scans(*info)) {}

  int64_t get_frame_count() const { return targets.size(0); }
  FrameRef get_frame_ref(int64_t frame) const { return {index, static_cast<size_t>(frame) * stride}; }
  float get_target(int64_t frame, Target target) const {
    return targets.const_data_ptr<float>()[frame * kTargets + target];
  }

  SampleSource* source;
  size_t index;
  std::shared_ptr<const Sequence> info;  ///< While this is held, a simulator keeps the episode.
  size_t stride;
  double fps;
  Tensor targets;  ///< [frame, Target], on the host.
  bool has_oct;
  size_t part = 0;  ///< Among the sampler's parts.
  bool is_simulated = false;

  mutable SensorCache pixels;    ///< See FrameReader.
  mutable SensorCache features;  ///< See FeatureExtractor.
  mutable std::mutex phase_targets_mutex;
  mutable Tensor phase_targets;  ///< See `get_phase_targets`.
};

/// One frame of a batch.
struct FrameSample {
  std::shared_ptr<const TrainingSequence> sequence;
  int64_t frame;
};

/// [sample, Target], on the host.
inline Tensor gather_targets(std::span<const FrameSample> samples) {
  Tensor targets = torch::empty({std::ssize(samples), kTargets});
  auto* row = targets.data_ptr<float>();
  for (const auto& [sequence, frame] : samples)
    row = std::copy_n(sequence->targets.const_data_ptr<float>() + frame * kTargets, kTargets, row);
  return targets;
}

}  // namespace vitreo
