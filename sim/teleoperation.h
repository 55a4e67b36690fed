#pragma once

#include "core/settings/config.h"
#include "data/source/sample_source.h"

namespace vitreo {

/// An operation whose instrument the caller moves, frame by frame, on the eye of a scene's sequence.
class Teleoperation {
 public:
  struct Observation {
    Batch frame;        ///< Of the scene's streams.
    LabelTable labels;  ///< One row.
    std::vector<std::string> events;
  };

  Teleoperation(const Config& scene, uint64_t seed, size_t sequence);
  ~Teleoperation();
  Teleoperation(const Teleoperation&) = delete;
  Teleoperation& operator=(const Teleoperation&) = delete;

  /// Moves the tip evenly to a place, in millimetres from the fovea, during one frame. The first step starts there.
  /// A place outside the eye is an InputError that changes nothing.
  Observation step(std::array<float, 3> tip_mm, float jaw_closure);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace vitreo
