#pragma once

#include "sim/surgery/state.h"

namespace vitreo {

/// Films an operation: runs a controller's commands, and keeps the snapshot nearest in time to each frame.
class Recording {
 public:
  Recording(const SimulationModel& model, double duration_s);

  /// One tick. It does nothing once the video is full.
  void step(const Command& command);

  /// An edit; see `skip`.
  void cut(Action action, float seconds);

  bool is_full() const { return frames_.size() == frame_count_ && state_.time_s() >= duration_s_; }
  double duration_s() const { return duration_s_; }
  size_t frames_taken() const { return frames_.size(); }
  const SimulationModel& model() const { return *model_; }
  const State& state() const { return state_; }
  std::vector<Snapshot> take_frames() { return std::move(frames_); }

 private:
  const SimulationModel* model_;
  double duration_s_;
  size_t frame_count_;
  State state_;
  std::vector<Snapshot> frames_;
  bool cut_since_frame_ = false;
};

}  // namespace vitreo
