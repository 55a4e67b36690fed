#include "sim/surgery/control/recording.h"

namespace vitreo {

Recording::Recording(const SimulationModel& model, double duration_s)
    : model_(&model),
      duration_s_(duration_s),
      frame_count_(frames_in(duration_s, model.scene.procedure.fps)),
      state_(model) {}

void Recording::step(const Command& command) {
  if (is_full()) return;
  const int64_t tick = state_.ticks;
  advance(*model_, state_, command);
  const double ticks_per_frame = kTicksPerSecond / model_->scene.procedure.fps;
  while (frames_.size() < frame_count_ && std::llround(static_cast<double>(frames_.size()) * ticks_per_frame) <= tick) {
    Snapshot snapshot = take_snapshot(state_, frames_.empty() ? nullptr : &frames_.back());
    snapshot.after_cut = std::exchange(cut_since_frame_, false) && !frames_.empty();
    frames_.push_back(std::move(snapshot));
  }
}

void Recording::cut(Action action, float seconds) {
  if (is_full()) return;
  skip(*model_, state_, action, seconds);
  cut_since_frame_ = true;
}

}  // namespace vitreo
