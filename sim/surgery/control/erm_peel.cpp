// The surgeon's way through the five phases. The peel itself is in peeling.cpp.
#include "sim/surgery/control/controllers.h"
#include "sim/surgery/control/edit.h"
#include "sim/surgery/control/peeling.h"
#include "sim/surgery/viewpoints.h"

namespace vitreo {
namespace {

/// A point that the microscope sees over a place in the chart, `range_mm` short of the retina.
vec3 in_sight_of(const Eye& eye, vec2 chart_mm, float range_mm) {
  const vec3 retina_mm = eye.above_mm(chart_mm, 0);
  return retina_mm + range_mm * normalize(eye.pupil_mm() - retina_mm);
}

void make_port(Hand& hand, int port) {
  const auto [site_mm, handle_mm] = trocar_track_mm(hand.model(), port);
  const vec3 outwards = normalize(handle_mm - site_mm);
  hand.command.ports_made = port;
  hand.command.attention_mm = 0.3F * vec2(site_mm);
  hand.cut_to(Instrument::trocar, site_mm + hand.whim().uniform(1.5F, 4) * outwards);
  hand.move_to(Action::insert_trocar, site_mm, 5);
  hand.move_to(Action::insert_trocar, site_mm - 5.0F * outwards, hand.whim().uniform(3, 5));
  hand.hold(Action::insert_trocar, hand.whim().uniform(0.1F, 0.6F));
}

void prepare_front(Hand& hand) {
  Command& command = hand.command;
  command.viewing = Viewing::outside;
  command.infusion_attached = 0;
  // A short shot joins the work part-way.
  const int first_port = hand.time_left_s() < 5 ? static_cast<int>(hand.whim().index(kPorts)) : 0;
  for (int port = first_port; port < kPorts; ++port) {
    command.infusion_attached = port > 0 ? 1 : 0;
    make_port(hand, port);
    if (port > 0) continue;
    command.ports_made = 1;
    hand.cut_to(std::nullopt, hand.aim_mm());
    while (command.infusion_attached < 1 && hand.has_time()) {
      command.infusion_attached = std::min(command.infusion_attached + kTickS / 1.3F, 1.0F);
      hand.hold(Action::attach_infusion, kTickS);
    }
  }
  command.ports_made = kPorts;
  command.attention_mm = vec2(0);
  hand.cut_to(std::nullopt, hand.aim_mm());
  hand.hold(Action::idle, hand.time_left_s() + kTickS);
}

void remove_vitreous(Hand& hand) {
  const Eye& eye = hand.model().eye;
  Random& whim = hand.whim();
  hand.command.viewing = Viewing::wide;
  hand.cut_to(Instrument::cutter, in_sight_of(eye, 2.0F * in_unit_disc(whim), whim.uniform(3.5F, 6)), Action::wash);
  while (hand.has_time()) {
    hand.command.attention_mm = 0.4F * eye.shape.disc_mm + 2.5F * in_unit_disc(whim);
    const vec3 target_mm =
        in_sight_of(eye, hand.command.attention_mm + 3.0F * in_unit_disc(whim), whim.uniform(1.2F, 5));
    hand.move_to(Action::vitrectomy, target_mm, whim.uniform(1.5F, 3));
    hand.hold(Action::vitrectomy, whim.uniform(0, 0.6F));
  }
}

/// Moves the tip to and fro over the macula for a time.
void sweep(Hand& hand, Action action, float seconds) {
  Random& whim = hand.whim();
  const float until_left_s = hand.time_left_s() - seconds;
  while (hand.has_time() && hand.time_left_s() > until_left_s) {
    const vec3 step_mm =
        in_sight_of(hand.model().eye, 1.5F * in_unit_disc(whim), whim.uniform(1, 2.8F)) - hand.aim_mm();
    hand.move_to(action, hand.aim_mm() + step_mm / std::max(length(step_mm), 1.0F), 1.4F);
  }
}

void find_membrane(Hand& hand) {
  const Eye& eye = hand.model().eye;
  Random& whim = hand.whim();
  const float length_s = hand.time_left_s();
  const auto somewhere = [&] { return in_sight_of(eye, in_unit_disc(whim), whim.uniform(1.6F, 2.8F)); };
  hand.command.zoom_out = whim.uniform(1.2F, 1.6F);
  hand.cut_to(Instrument::cannula, somewhere(), Action::wash);
  hand.move_to(Action::enter, hand.drawn_back(hand.aim_mm(), -0.4F), 1.5F);
  sweep(hand, Action::stain, std::min(whim.uniform(0.3F, 0.5F) * length_s, 5.0F));
  hand.command.zoom_out = 1;
  if (whim.chance(0.5F)) sweep(hand, Action::hover, 0.1F * length_s);
  hand.cut_to(Instrument::cutter, somewhere(), Action::idle, 3);
  const bool looks_with_forceps = length_s > 5 && whim.chance(0.5F);
  sweep(hand, Action::wash, (looks_with_forceps ? 0.55F : 1.1F) * hand.time_left_s());
  hand.cut_to(Instrument::forceps, somewhere(), Action::wash, 1);
  inspect(hand, hand.time_left_s() + 1);
}

void secure_retina(Hand& hand) {
  const Eye& eye = hand.model().eye;
  const SurgeonSettings& surgeon = hand.model().scene.surgeon;
  Random& whim = hand.whim();
  hand.command.viewing = Viewing::wide;
  float clock_rad = whim.uniform(0, kPi);
  const auto go_round = [&](Action action, Instrument instrument, float seconds, float rad_per_step) {
    const float until_left_s = hand.time_left_s() - seconds;
    const auto place = [&] { return 9.0F * heading(clock_rad) + 0.8F * in_unit_disc(whim); };
    hand.command.attention_mm = place();
    hand.cut_to(instrument, in_sight_of(eye, hand.command.attention_mm, 2.5F), Action::wash);
    while (hand.has_time() && hand.time_left_s() > until_left_s) {
      clock_rad += rad_per_step;
      hand.command.attention_mm = place();
      hand.move_to(action, in_sight_of(eye, hand.command.attention_mm, whim.uniform(2, 3.2F)), 2.2F);
    }
  };
  const float part_s = hand.time_left_s() / static_cast<float>(1 + static_cast<int>(surgeon.uses_laser) +
                                                               static_cast<int>(surgeon.exchanges_air));
  go_round(Action::indent, Instrument::cutter, part_s, 0.2F);
  if (surgeon.uses_laser) go_round(Action::laser, Instrument::laser_probe, part_s, -0.13F);
  hand.command.attention_mm = 0.5F * eye.shape.disc_mm;
  hand.cut_to(Instrument::cutter, in_sight_of(eye, eye.shape.disc_mm, 2), Action::exchange, 0.5F);
  while (hand.has_time()) {
    hand.move_to(Action::exchange,
                 in_sight_of(eye, eye.shape.disc_mm + 0.5F * in_unit_disc(whim), whim.uniform(0.6F, 1.6F)), 0.8F);
  }
}

/// Does what the video leaves out before a phase, so that the eye looks as it should by then.
void catch_up(Recording& recording, Hand& hand, const Shot& shot, bool stained) {
  if (shot.phase > Phase::posterior_preparation && recording.state().snapshot.fluids.vitreous > 0.05F)
    recording.cut(Action::vitrectomy, kVitrectomyS);
  if (shot.phase == Phase::membrane_peeling) {
    if (!stained) recording.cut(Action::stain, kStainS);
    recording.cut(Action::wash, kWashS);
  }
  hand.command = Command{.phase = shot.phase};
}

}  // namespace

void perform_erm_peel(Recording& recording) {
  const std::vector<Shot> shots = plan_edit(recording.model());
  Hand hand(recording);
  float weight_left = 0;
  for (const Shot& shot : shots) weight_left += shot.weight;
  bool stained = false;
  for (Shot shot : shots) {
    if (recording.is_full()) return;
    const bool last = shot.weight >= weight_left - 1e-4F;
    const double now_s = recording.state().time_s();
    hand.end_shot_at(last ? recording.duration_s() + 1
                          : now_s + (recording.duration_s() - now_s) * shot.weight / weight_left);
    weight_left -= shot.weight;
    catch_up(recording, hand, shot, stained);
    stained = shot.phase == Phase::membrane_identification || (stained && shot.phase == Phase::posterior_preparation);
    // The ILM lies beneath the ERM, so a second peel first finishes the first.
    if (recording.state().sheet(Membrane::erm).peeled_share() < 0.8F) shot.membrane = Membrane::erm;

    if (shot.phase == Phase::anterior_preparation) prepare_front(hand);
    if (shot.phase == Phase::posterior_preparation) remove_vitreous(hand);
    if (shot.phase == Phase::membrane_identification) find_membrane(hand);
    if (shot.phase == Phase::retina_stabilization) secure_retina(hand);
    if (shot.phase != Phase::membrane_peeling) continue;
    peel(hand, shot.membrane);
    if (shots.back().phase != Phase::membrane_peeling || !last) continue;
    if (shot.membrane == Membrane::erm) peel(hand, Membrane::ilm);
    inspect(hand, hand.time_left_s() + 1);
  }
}

}  // namespace vitreo
