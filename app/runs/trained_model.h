#pragma once

#include "app/runs/capabilities.h"
#include "app/runs/run.h"
#include "app/sources/video_input.h"

namespace vitreo {

/// A run that is ready to predict.
class TrainedModel {
 public:
  /// `sets` may change its device and precision.
  TrainedModel(const fs::path& run, const std::vector<std::string>& sets);

  const Run& run() const { return run_; }
  const RunCapabilities& get_capabilities() const { return capabilities_; }
  const Predictor& predictor() const { return predictor_; }

  /// Asking for an online model that the run lacks is an InputError.
  Method method_for(bool has_scans, bool online) const;

  struct Watched {
    LabelTable table;
    double duration_s;
    Method method;
    std::string scan_notice;  ///< Why the video's B-scans were not used; empty if they were, or if it has none.
  };

  /// `also` sees the frames as they pass.
  Watched watch(VideoInput video, bool online, const std::function<void(const Batch&)>& also = {}) const;

  /// Of a video, a folder of videos or a dataset, by name.
  std::map<std::string, LabelTable> predict(const fs::path& input, bool online) const;

  /// Of microscope frames that follow each other in memory.
  LabelTable predict(std::span<const uint8_t> rgb, ImageShape shape, double fps, bool online) const;

 private:
  /// Predicts the frames that `play` shows to its viewer, and abstains where the presence heads say so. `play` returns
  /// the duration.
  Watched follow(const VideoInput& video, bool online,
                 const std::function<double(const VideoInput::Viewer&)>& play) const;

  Run run_;
  RunCapabilities capabilities_;
  Predictor predictor_;
};

}  // namespace vitreo
