#include "sim/surgery/control/hand.h"

namespace vitreo {
namespace {

vec3 tremor_mm(uint seed, double time_s) {
  // Five tones on each axis from 6 to 12 Hz, the lower ones stronger; their squared amplitudes sum to 2.
  constexpr std::array kAmplitudes = {0.95F, 0.75F, 0.55F, 0.40F, 0.27F};
  vec3 tremor(0);
  for (int axis = 0; axis < 3; ++axis) {
    for (uint tone = 0; tone < kAmplitudes.size(); ++tone) {
      const vec2 luck = signed_pair(hash_cell(ivec2(axis, tone), seed));
      const double hertz = 6.6 + 1.2 * tone + 0.55 * luck.x;
      const double turns = hertz * time_s + luck.y;
      tremor[axis] += kAmplitudes.at(tone) * std::sin(2 * kPi * static_cast<float>(turns - std::floor(turns)));
    }
  }
  return tremor * vec3(0.020F, 0.024F, 0.012F);
}

}  // namespace

Hand::Hand(Recording& recording) : recording_(&recording), whim_(recording.model().key.child("surgeon")) {}

void Hand::cut_to(std::optional<Instrument> instrument, vec3 tip_mm, Action unseen, float seconds) {
  if (!has_time()) return;
  recording_->cut(unseen, seconds);
  command.instrument = instrument;
  command.jaw_closure = jaw_target_ = instrument == Instrument::forceps ? 1 : 0;  // forceps pass the trocar closed
  aim_mm_ = tip_mm;
  roll_rad_ = whim_.normal(0, 0.22F);
  kick_mm_ = 0;
}

vec3 Hand::drawn_back(vec3 tip_mm, float by_mm) const {
  return tip_mm + by_mm * normalize(model().trocar_mm(Port::work) - tip_mm);
}

void Hand::set_jaws(float closure, float seconds) {
  jaw_target_ = closure;
  jaw_rate_per_s_ = abs(closure - command.jaw_closure) / seconds;
}

void Hand::move_to(Action action, vec3 target_mm, float speed_mm_s) {
  const vec3 start_mm = aim_mm_;
  const float seconds = 0.12F + length(target_mm - start_mm) / speed_mm_s;
  for (float t = 0; t < 1 && has_time();) {
    t = std::min(t + kTickS / seconds, 1.0F);
    aim_mm_ = mix(start_mm, target_mm, t * t * t * (10 - t * (15 - 6 * t)));  // the path of least jerk
    tick(action);
  }
}

void Hand::move_by(Action action, vec3 velocity_mm_s) {
  if (!has_time()) return;
  aim_mm_ += kTickS * velocity_mm_s;
  tick(action);
}

void Hand::hold(Action action, float seconds) {
  for (long ticks = std::lround(seconds / kTickS); ticks > 0 && has_time(); --ticks) tick(action);
}

void Hand::tick(Action action) {
  const SurgeonSettings& surgeon = model().scene.surgeon;
  const uint seed = model().seed("hand");
  const double time_s = state().time_s();
  const auto t = static_cast<float>(time_s);

  const float squeeze = clamp(jaw_target_ - command.jaw_closure, -jaw_rate_per_s_ * kTickS, jaw_rate_per_s_ * kTickS);
  command.jaw_closure = saturate(command.jaw_closure + squeeze);
  kick_mm_ += mix(0.09F, 0.025F, surgeon.skill) * std::max(squeeze, 0.0F) - ease(0.3F) * kick_mm_;
  steadiness_ = mix(steadiness_, wants_steady_ ? mix(0.45F, 0.85F, surgeon.skill) : 0, ease(0.2F));

  const vec3 drift =
      vec3(wander2(0.9F * t, seed + 1), wander(0.7F * t, seed + 2)) / (0.4F * std::numbers::sqrt3_v<float>);
  command.tip_mm = drawn_back(aim_mm_, -kick_mm_) + surgeon.tremor * tremor_mm(seed, time_s) +
                   (1 - steadiness_) * surgeon.drift_um / 1000 * drift;
  command.roll_rad = roll_rad_ + 0.4F * wander(0.2F * t, seed + 3);
  command.action = action;
  recording_->step(command);
}

}  // namespace vitreo
