#pragma once

#include "sim/surgery/control/recording.h"

namespace vitreo {

/// A surgeon's working hand. It turns intended movements into commands, tick by tick, adding tremor, drift and the
/// kick of closing jaws. Every movement stops early once the present shot is over.
class Hand {
 public:
  explicit Hand(Recording& recording);

  /// The parts of the command that the hand does not move: phase, action, viewing and so on.
  Command command;

  const SimulationModel& model() const { return recording_->model(); }
  const State& state() const { return recording_->state(); }
  Random& whim() { return whim_; }

  vec3 aim_mm() const { return aim_mm_; }
  vec2 aim_chart_mm() const { return model().eye.chart_of(aim_mm_); }

  void end_shot_at(double time_s) { shot_end_s_ = time_s; }
  float time_left_s() const { return static_cast<float>(shot_end_s_ - state().time_s()); }
  bool has_time() const { return time_left_s() > 0 && !recording_->is_full(); }

  /// An edit, after which the hand holds `instrument` at `tip_mm`. The time left out was spent on `unseen`.
  void cut_to(std::optional<Instrument> instrument, vec3 tip_mm, Action unseen = Action::idle, float seconds = 4);

  /// A point back up the shaft, towards the trocar.
  vec3 drawn_back(vec3 tip_mm, float by_mm) const;

  /// Starts the jaws towards a closure; they move during the movements that follow.
  void set_jaws(float closure, float seconds);

  /// A steadied hand watches its tip, and cancels much of its drift.
  void steady(bool on) { wants_steady_ = on; }

  void move_to(Action action, vec3 target_mm, float speed_mm_s);
  void move_by(Action action, vec3 velocity_mm_s);  ///< For one tick.
  void hold(Action action, float seconds);

 private:
  void tick(Action action);

  Recording* recording_;
  Random whim_;
  double shot_end_s_ = 0;
  vec3 aim_mm_{0};
  float roll_rad_ = 0;
  float jaw_target_ = 0;
  float jaw_rate_per_s_ = 1;
  float kick_mm_ = 0;
  float steadiness_ = 0;
  bool wants_steady_ = false;
};

}  // namespace vitreo
