#pragma once

#include "data/questions/instructions.h"
#include "trainer/data/feature_extractor.h"
#include "trainer/language/language_model.h"

namespace vitreo {

/// The frozen encoders that SurgVidLM sees through. The arguments must outlive it.
struct FrozenVisionEncoders {
  FrozenVisionEncoders(const Recipe& settings, const Model& model, const VisionTower* vision_tower)
      : recipe(&settings),
        encoders(&model),
        tower(vision_tower),
        frames(settings, model.device()),
        extractor(model, frames) {}

  const Recipe* recipe;
  const Model* encoders;
  const VisionTower* tower;  ///< Without one, Stage A's encoder stands in.
  fs::path
      cache_directory;  ///< If set, features are also stored here, and only those within the budget stay in memory.
  mutable FrameReader frames;
  mutable FeatureExtractor extractor;
};

/// What those encoders make of one video. Each result is computed once, on first use. Thread-safe.
class VideoFeatureCache {
 public:
  VideoFeatureCache(const FrozenVisionEncoders& vision, SampleSource& source, size_t index)
      : vision_(&vision), source_(&source), index_(index) {}

  TimeSpan get_whole_span() { return {0, static_cast<double>(get_timing().frame_count) / get_timing().fps}; }

  /// Stage A's features as [frame, feature], at `get_feature_fps`.
  Tensor get_frame_features();
  double get_feature_fps();

  /// [step, row, column, channel]: the tower's tokens of frames spread evenly over the span, or else each one's
  /// features. Any span gets `vidlm.frames` if it has as many, so a shorter one is seen more densely.
  Tensor get_span_features(TimeSpan span);

 private:
  struct Timing {
    double fps = 0;
    int64_t frame_count = 0;
  };

  const Timing& get_timing();
  Tensor get_or_compute(const Json& key, const std::function<Tensor()>& compute);
  Tensor compute_tower_tokens(const std::vector<int64_t>& frames) const;

  const FrozenVisionEncoders* vision_;
  SampleSource* source_;
  size_t index_;
  std::mutex timing_mutex_;
  std::optional<Timing> timing_;
  std::mutex tensors_mutex_;
  std::map<std::string, std::pair<Tensor, MemoryBudget::Reservation>> tensors_;
};

}  // namespace vitreo
