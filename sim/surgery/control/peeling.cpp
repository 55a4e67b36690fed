#include "sim/surgery/control/peeling.h"

namespace vitreo {
namespace {

/// Surgeons keep the tip over the macula, and so in view.
constexpr float kWorkingRadiusMm = 2.6F;

class Peeler {
 public:
  Peeler(Hand& hand, Membrane membrane)
      : hand_(hand),
        whim_(hand.whim()),
        eye_(hand.model().eye),
        sheet_(hand.state().sheet(membrane)),
        skill_(hand.model().scene.surgeon.skill),
        speed_mm_s_(hand.model().scene.surgeon.speed_mm_s),
        turn_(whim_.sign()) {}

  void run() {
    const float content_share = mix(0.8F, 0.98F, skill_);
    if (sheet_.peeled_share() == 0 && hand_.time_left_s() > 12 && whim_.chance(0.2F)) scrape();
    bring_forceps();
    while (hand_.has_time()) {
      const bool content = sheet_.peeled_share() >= content_share;
      const auto target = content ? flap_to_take() : place_to_grasp();
      if (!target || (content && ++last_tries_ > 2)) return;
      if (!grasp(*target)) continue;
      if (!content) pull();
      if (hand_.state().snapshot.held && (sheet_.peeled_share() >= content_share || !held_sheet().is_tethered())) {
        carry_out();
      } else {
        let_go();
      }
    }
  }

 private:
  const Sheet& held_sheet() const { return hand_.state().sheet(hand_.state().snapshot.held.value_or(sheet_.kind())); }
  bool can_pinch(int particle) const { return hand_.state().exposed(particle) == sheet_.kind(); }

  void bring_forceps() {
    hand_.cut_to(Instrument::forceps,
                 hand_.drawn_back(eye_.above_mm(1.2F * in_unit_disc(whim_), 0), whim_.uniform(1.9F, 2.9F)));
    hand_.set_jaws(whim_.uniform(0, 0.6F), whim_.uniform(0.5F, 1.2F));
    hand_.move_to(Action::enter, hand_.drawn_back(hand_.aim_mm(), -whim_.uniform(0.4F, 0.8F)), 0.8F * speed_mm_s_);
  }

  /// Strokes the membrane, which loosens it for the first pinch.
  void scrape() {
    const vec2 start_mm = 1.8F * heading(whim_.angle());
    hand_.cut_to(Instrument::scraper, eye_.above_mm(start_mm, 0.6F));
    hand_.steady(true);
    for (int stroke = 0; stroke < 2; ++stroke) {
      hand_.move_to(Action::approach, eye_.above_mm(start_mm, -0.01F), speed_mm_s_);
      hand_.move_to(Action::scrape, eye_.above_mm(0.7F * start_mm, -0.02F), speed_mm_s_);
    }
    hand_.steady(false);
  }

  /// The middle of what is still attached near the fovea, favouring what lies near a place.
  vec2 remaining_near(vec2 place_mm) const {
    vec3 sum(0);
    for (int i = 0; i < Sheet::kParticles; ++i) {
      const vec2 chart_mm = Sheet::chart_of(i);
      if (sheet_.is_attached(i) && length(chart_mm) <= Sheet::kCentralRadiusMm) {
        sum += vec3(chart_mm, 1) / (0.3F + square(length(chart_mm - place_mm)));
      }
    }
    return sum.z > 0 ? vec2(sum) / sum.z : vec2(0);
  }

  /// The best of the particles by a score, of those for which it is finite.
  template <class Score>
  std::optional<int> best_particle(const Score& score) {
    std::optional<int> best;
    float best_score = -std::numeric_limits<float>::infinity();
    for (int i = 0; i < Sheet::kParticles; ++i) {
      if (const float value = score(i); value > best_score) std::tie(best, best_score) = std::pair(i, value);
    }
    return best;
  }

  /// The present edge of what remains or, while the sheet has no edge there, a place well clear of the fovea.
  std::optional<int> place_to_grasp() {
    const vec2 here_mm = hand_.aim_chart_mm();
    const vec2 goal_mm = remaining_near(here_mm);
    const bool started = sheet_.peeled_share() > 0;
    return best_particle([&](int i) {
      const vec2 chart_mm = Sheet::chart_of(i);
      if (!can_pinch(i) || length(chart_mm) > kWorkingRadiusMm - 0.3F) return std::nanf("");
      const float wish =
          started ? (sheet_.is_at_edge(i) ? 2.0F : 0.0F) - length(chart_mm - goal_mm) + 0.3F * length(chart_mm)
                  : -2 * abs(length(chart_mm) - 1.75F);
      return wish - 0.25F * length(chart_mm - here_mm) + 0.3F * whim_.uniform();
    });
  }

  /// A part of the flap that floats within reach, near the tip.
  std::optional<int> flap_to_take() {
    return best_particle([&](int i) {
      const bool in_reach =
          sheet_[i].hold == Sheet::Hold::free && length(eye_.chart_of(sheet_[i].position_mm)) < kWorkingRadiusMm;
      return in_reach ? -length(sheet_[i].position_mm - hand_.aim_mm()) : std::nanf("");
    });
  }

  bool grasp(int particle) {
    const auto over = [&](float height_mm) {
      const vec3 position_mm = sheet_[particle].position_mm;
      return position_mm - height_mm * normalize(position_mm);
    };
    hand_.set_jaws(whim_.uniform(0, 0.45F), whim_.uniform(0.3F, 0.8F));
    hand_.move_to(Action::approach, over(whim_.uniform(0.15F, 0.4F)), 1.15F * speed_mm_s_);
    hand_.steady(true);
    // Depth is judged from the shadow, and novices judge it worse.
    const float misjudged_mm = whim_.normal(0, mix(0.075F, 0.018F, skill_));
    hand_.move_to(Action::approach, over(0.06F + std::max(misjudged_mm, 0.0F)), 0.6F * speed_mm_s_);
    hand_.hold(Action::approach, whim_.uniform(0.1F, 0.5F));
    hand_.move_to(Action::approach, over(misjudged_mm - 0.015F), 0.4F * speed_mm_s_);
    const float closing_s = whim_.uniform(0.3F, 0.7F);
    // An editor cuts before a pinch, not in the middle of one.
    if (hand_.time_left_s() < closing_s + 0.2F) hand_.hold(Action::approach, 1);
    hand_.set_jaws(1, closing_s);
    hand_.hold(Action::grasp, closing_s + 0.1F);
    const vec3 up = -normalize(hand_.aim_mm());
    hand_.move_to(hand_.state().snapshot.held ? Action::pull : Action::hover, hand_.aim_mm() + 0.22F * up,
                  0.5F * speed_mm_s_);
    hand_.steady(false);
    return hand_.state().snapshot.held.has_value();
  }

  /// Folds the flap over what is still attached, and bends round the fovea on reaching the edge of the macula.
  void pull() {
    const vec2 towards_mm = remaining_near(hand_.aim_chart_mm()) - hand_.aim_chart_mm();
    float course_rad = std::atan2(towards_mm.y, towards_mm.x) + turn_ * whim_.uniform(0.1F, 0.7F);
    const float height_mm = whim_.log_uniform(0.3F, 1.3F);
    const float stroke_mm = whim_.uniform(2, 4.5F) + 3 * skill_;
    float pace_mm_s = 0;
    for (float gone_mm = 0; gone_mm < stroke_mm && hand_.has_time() && held_sheet().is_tethered();
         gone_mm += pace_mm_s * kTickS) {
      const vec2 here_mm = hand_.aim_chart_mm();
      if (length(here_mm) > kWorkingRadiusMm - 0.6F && dot(heading(course_rad), here_mm) > 0) {
        course_rad += (dot(across(heading(course_rad)), here_mm) > 0 ? -1.0F : 1.0F) * pace_mm_s * kTickS / 0.55F;
      }
      // An expert sees the retina lift, and eases off.
      const float caution = 1 + skill_ * square(hand_.state().snapshot.traction_mn / 4.5F);
      pace_mm_s = mix(pace_mm_s, mix(1.5F, 1.3F, skill_) * speed_mm_s_ / caution, ease(0.2F));
      const vec3 ahead_mm = eye_.above_mm(here_mm + heading(course_rad), height_mm);
      hand_.move_by(Action::pull, pace_mm_s * normalize(ahead_mm - hand_.aim_mm()));
    }
  }

  void let_go() {
    const float opening_s = whim_.uniform(0.25F, 0.6F);
    hand_.set_jaws(whim_.uniform(0, 0.5F), opening_s);
    hand_.hold(Action::release, opening_s);
    if (whim_.chance(mix(0.6F, 0.3F, skill_))) inspect(hand_, whim_.uniform(0.6F, 2));
  }

  /// Draws the piece up the shaft until it is free of the retina. The rest of its way out is cut from the video.
  void carry_out() {
    float pace_mm_s = 0;
    for (float gone_mm = 0; hand_.has_time() && gone_mm < 9 && (gone_mm < 1.2F || held_sheet().is_tethered());
         gone_mm += pace_mm_s * kTickS) {
      pace_mm_s = mix(pace_mm_s, 1.5F * speed_mm_s_, ease(0.3F));
      hand_.move_by(Action::remove, hand_.drawn_back(hand_.aim_mm(), pace_mm_s) - hand_.aim_mm());
    }
    if (hand_.time_left_s() > 6 && whim_.chance(0.15F)) trim();
    bring_forceps();
  }

  /// The cutter comes back for loose shreds.
  void trim() {
    hand_.cut_to(Instrument::cutter, eye_.above_mm(in_unit_disc(whim_), 1.8F));
    hand_.move_to(Action::trim, eye_.above_mm(1.5F * in_unit_disc(whim_), whim_.uniform(0.5F, 1)), speed_mm_s_);
  }

  Hand& hand_;
  Random& whim_;
  const Eye& eye_;
  const Sheet& sheet_;
  float skill_;
  float speed_mm_s_;
  float turn_;
  int last_tries_ = 0;
};

}  // namespace

void peel(Hand& hand, Membrane membrane) { Peeler(hand, membrane).run(); }

void inspect(Hand& hand, float seconds) {
  Random& whim = hand.whim();
  const float until_left_s = hand.time_left_s() - seconds;
  while (hand.has_time() && hand.time_left_s() > until_left_s) {
    hand.set_jaws(whim.uniform(0, 0.75F), whim.uniform(0.4F, 1));
    const vec2 place_mm = 0.7F * hand.aim_chart_mm() + 0.7F * in_unit_disc(whim);
    hand.move_to(Action::inspect, hand.model().eye.above_mm(place_mm, whim.uniform(0.9F, 1.9F)),
                 0.8F * hand.model().scene.surgeon.speed_mm_s);
    hand.hold(Action::inspect, whim.uniform(0.1F, 0.4F));
  }
}

}  // namespace vitreo
