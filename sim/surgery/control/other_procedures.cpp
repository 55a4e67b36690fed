// The procedures that have no phases.
#include "sim/surgery/control/controllers.h"
#include "sim/surgery/control/hand.h"

namespace vitreo {

void perform_injection(Recording& recording) {
  Hand hand(recording);
  Random& whim = hand.whim();
  const Eye& eye = recording.model().eye;
  const vec2 site_mm = whim.uniform(1.2F, 2.4F) * heading(whim.angle());
  const vec3 surface_mm = eye.above_mm(site_mm, 0);
  // The tip stops among the photoreceptors, just short of the RPE.
  const vec3 goal_mm = eye.point_at(site_mm, 0.07F);
  const auto shot_until = [&](double share) { hand.end_shot_at(share * recording.duration_s()); };
  const auto arrive_at = [&](vec3 place_mm) {
    if (length(hand.aim_mm() - place_mm) > 0.25F) hand.cut_to(Instrument::cannula, place_mm, Action::idle, 2);
  };
  hand.command.attention_mm = 0.4F * site_mm;

  shot_until(whim.uniform(0.25F, 0.45F));
  hand.cut_to(Instrument::cannula, hand.drawn_back(surface_mm, whim.uniform(1.8F, 3)), Action::vitrectomy,
              kVitrectomyS);
  while (hand.has_time() && hand.time_left_s() > 4) {
    const vec3 place_mm = eye.above_mm(site_mm + in_unit_disc(whim), whim.log_uniform(0.25F, 1.8F));
    hand.move_to(Action::hover, place_mm, 0.8F);
  }
  hand.steady(true);
  hand.move_to(Action::approach, hand.drawn_back(goal_mm, length(surface_mm - goal_mm) + 0.2F), 0.6F);
  hand.hold(Action::approach, hand.time_left_s());

  shot_until(0.88);
  arrive_at(hand.drawn_back(goal_mm, length(surface_mm - goal_mm) + 0.2F));
  hand.move_to(Action::advance, goal_mm, hand.time_left_s() > 10 ? 0.12F : 0.4F);
  hand.hold(Action::inject, hand.time_left_s());

  hand.end_shot_at(recording.duration_s() + 1);
  hand.steady(false);
  hand.move_to(Action::withdraw, hand.drawn_back(hand.aim_mm(), 2.5F), 0.8F);
  while (hand.has_time())
    hand.move_to(Action::hover, eye.above_mm(site_mm + in_unit_disc(whim), whim.uniform(1.2F, 2.2F)), 0.6F);
}

void perform_survey(Recording& recording) {
  // Steps of the golden angle spread any number of scans evenly over the half circle.
  constexpr double kStepRad = std::numbers::pi * (2 - std::numbers::phi);
  const double first_rad = Random(recording.model().key.child("survey")).normal(0, 0.2F);
  while (!recording.is_full()) {
    const size_t frame = recording.frames_taken();
    const double angle_rad = first_rad + kStepRad * static_cast<double>(frame);
    recording.step({.scan_angle_rad = static_cast<float>(std::fmod(angle_rad, 2 * std::numbers::pi))});
  }
}

}  // namespace vitreo
