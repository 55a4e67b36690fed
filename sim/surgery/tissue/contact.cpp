#include "sim/surgery/tissue/contact.h"

namespace vitreo {
namespace {

constexpr float kHarmfulPressMm = 0.11F;
constexpr float kBleedingPressMm = 0.17F;
constexpr float kPuncturePressMm = 0.14F;
constexpr float kGripClosure = 0.8F;
constexpr float kReleaseClosure = 0.6F;
constexpr float kPinchReachMm = 0.02F;
constexpr float kFlapReachMm = 0.18F;
constexpr float kTentMmPerMn = 0.03F;
constexpr float kHarmfulTractionMn = 4;

void bleed(State& state, vec2 chart_mm) {
  state.snapshot.marks.push_back({chart_mm, state.luck.log_uniform(0.07F, 0.2F), state.snapshot.clock_s, false});
  state.note(EventKind::bleed);
}

/// How far the tip is below where the top of the tissue would be, were it not pressing.
float press_depth_mm(const SimulationModel& model, const State& state) {
  const vec3 tip_mm = state.snapshot.command.tip_mm;
  const vec2 chart_mm = model.eye.chart_of(tip_mm);
  Deformation undented = state.snapshot.deformation;
  undented.dent = {};
  const Profile profile = profile_at(model.eye.shape, undented, chart_mm);
  const bool covered = state.exposed(Sheet::particle_at(chart_mm)) == Membrane::erm;
  return (covered ? profile.membrane_top_mm : profile.top_mm[0]) - model.eye.height_mm_of(tip_mm);
}

}  // namespace

void press_retina(const SimulationModel& model, State& state) {
  Snapshot& snapshot = state.snapshot;
  Bump& dent = snapshot.deformation.dent;
  const float press_mm = snapshot.command.works_inside() ? press_depth_mm(model, state) : -1;
  snapshot.in_contact = press_mm >= 0;
  if (!snapshot.in_contact) {
    dent = {};
    snapshot.punctured = false;
    state.deepest_press_mm = 0;
    return;
  }
  const auto passes = [&](float depth_mm) { return state.deepest_press_mm < depth_mm && press_mm >= depth_mm; };
  dent.centre_mm = model.eye.chart_of(snapshot.command.tip_mm);
  if (snapshot.command.instrument == Instrument::cannula &&
      model.scene.procedure.kind == ProcedureKind::subretinal_injection) {
    if (passes(kPuncturePressMm)) state.note(EventKind::puncture);
    snapshot.punctured |= passes(kPuncturePressMm);
  } else {
    if (passes(kHarmfulPressMm)) state.note(EventKind::retinal_touch);
    if (passes(kBleedingPressMm)) bleed(state, dent.centre_mm);
  }
  state.deepest_press_mm = std::max(state.deepest_press_mm, press_mm);
  // Once pierced, the retina springs back up the needle.
  dent.height_mm =
      snapshot.punctured ? mix(dent.height_mm, -std::min(0.15F * press_mm, 0.04F), ease(0.12F)) : -press_mm;
  dent.radius_mm = 0.45F - 3 * dent.height_mm;

  if (snapshot.command.action == Action::scrape) {
    for (Sheet& sheet : state.sheets) sheet.loosen(dent.centre_mm, 2 * kTickS);
  }
}

void work_jaws(const SimulationModel& model, State& state, float closure_before) {
  Snapshot& snapshot = state.snapshot;
  const bool forceps = snapshot.command.works_inside() && snapshot.command.instrument == Instrument::forceps;
  if (snapshot.held && (!forceps || snapshot.command.jaw_closure < kReleaseClosure)) {
    state.sheet(*snapshot.held).release();
    state.note(EventKind::release, snapshot.held);
    snapshot.held.reset();
  }
  if (!forceps || snapshot.held || closure_before >= kGripClosure || snapshot.command.jaw_closure < kGripClosure)
    return;

  const auto grip = [&](Membrane membrane, int particle) {
    state.sheet(membrane).grip(particle);
    snapshot.held = membrane;
    state.note(EventKind::grasp, membrane);
  };
  const vec2 chart_mm = model.eye.chart_of(snapshot.command.tip_mm);
  const int below = Sheet::particle_at(chart_mm);
  const float press_mm = press_depth_mm(model, state);
  const auto top = length(Sheet::chart_of(below) - chart_mm) < kSheetSpacingMm ? state.exposed(below) : std::nullopt;
  const bool pinches = top && press_mm > -kPinchReachMm;
  // A pinch takes the ERM at once, but the ILM only where no flap lies over it.
  if (pinches && top == Membrane::erm) return grip(*top, below);
  for (const Sheet& sheet : state.sheets) {
    if (const auto particle = sheet.free_particle_near(snapshot.command.tip_mm, kFlapReachMm))
      return grip(sheet.kind(), *particle);
  }
  if (pinches) return grip(*top, below);
  if (snapshot.command.action == Action::grasp) state.note(EventKind::miss);
}

void pull_sheets(State& state) {
  Snapshot& snapshot = state.snapshot;
  Sheet::Pull pull;
  for (Sheet& sheet : state.sheets) {
    // Outside the close view a flap is too small to be seen moving, and nothing pulls on it.
    if (snapshot.command.viewing != Viewing::contact && !snapshot.held) continue;
    const Sheet::Pull felt = sheet.step(snapshot.command.tip_mm, snapshot.clock_s, kTickS);
    if (snapshot.held == sheet.kind()) pull = felt;
  }
  snapshot.traction_mn = pull.traction_mn;
  if (pull.tore) state.note(EventKind::tear, snapshot.held);

  Bump& tent = snapshot.deformation.tent;
  if (pull.traction_mn > 0)
    tent.centre_mm = mix(tent.centre_mm, pull.front_mm, tent.height_mm < 0.002F ? 1 : ease(0.15F));
  tent.height_mm = mix(tent.height_mm, std::min(kTentMmPerMn * pull.traction_mn, 0.25F), ease(0.08F));
  tent.radius_mm = 1.1F;

  state.strain_s += pull.traction_mn > kHarmfulTractionMn ? kTickS : 0;
  if (state.strain_s > 0.35F) {
    bleed(state, pull.front_mm);
    state.strain_s = 0;
  }
}

}  // namespace vitreo
