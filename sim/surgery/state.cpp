#include "sim/surgery/state.h"

#include "sim/surgery/tissue/contact.h"
#include "sim/surgery/tissue/fluids.h"
#include "sim/surgery/viewpoints.h"

namespace vitreo {
namespace {

/// Smaller scraps stay in the cutter or on the jaws unremarked.
constexpr int kNotableParticles = 12;

template <class Value>
std::shared_ptr<const Value> shared_if_equal(Value value, const std::shared_ptr<const Value>& previous) {
  return previous && *previous == value ? previous : std::make_shared<const Value>(std::move(value));
}

}  // namespace

State::State(const SimulationModel& model)
    : sheets{Sheet(model, Membrane::erm), Sheet(model, Membrane::ilm)}, luck(model.key.child("luck")) {
  Random random(model.eye.key.child("bleeds"));
  for (int i = 0; i < model.scene.eye.bleeds; ++i) {
    snapshot.marks.push_back({4.0F * in_unit_disc(random), random.log_uniform(0.06F, 0.25F), -100, false});
  }
}

std::optional<Membrane> State::exposed(int particle) const {
  for (const Sheet& layer : sheets) {
    if (layer.is_attached(particle)) return layer.kind();
  }
  return std::nullopt;
}

void advance(const SimulationModel& model, State& state, const Command& command) {
  Snapshot& snapshot = state.snapshot;
  const float closure_before = state.just_cut ? command.jaw_closure : snapshot.command.jaw_closure;
  snapshot.tip_velocity_mm_s = state.just_cut ? vec3(0) : (command.tip_mm - snapshot.command.tip_mm) / kTickS;
  snapshot.clock_s = static_cast<float>(state.time_s() + state.skipped_s);
  snapshot.command = command;

  press_retina(model, state);
  work_jaws(model, state, closure_before);
  pull_sheets(state);
  flow(model, state, command.action, kTickS);
  follow(model, state);

  state.just_cut = false;
  ++state.ticks;
}

void skip(const SimulationModel& model, State& state, Action action, float seconds) {
  for (Sheet& sheet : state.sheets) {
    if (sheet.clear_loose_pieces() >= kNotableParticles) state.note(EventKind::removal, sheet.kind());
  }
  state.snapshot.held.reset();
  state.snapshot.deformation.dent = state.snapshot.deformation.tent = state.snapshot.deformation.indent = {};
  constexpr float kStrideS = 0.1F;
  for (long stride = std::lround(seconds / kStrideS); stride > 0; --stride) flow(model, state, action, kStrideS);
  state.skipped_s += seconds;
  state.just_cut = true;
}

Snapshot take_snapshot(const State& state, const Snapshot* previous) {
  Snapshot taken = state.snapshot;
  std::vector<glm::u16vec3> triangles;
  for (const Sheet& sheet : state.sheets) {
    taken.peeled_share.at(static_cast<size_t>(sheet.kind())) = sheet.peeled_share();
    sheet.add_to_flap(taken.deformation, taken.flap.vertices, triangles);
  }
  SheetMap map;
  for (int i = 0; i < Sheet::kParticles; ++i) {
    const auto top = state.exposed(i);
    // Where there never was an ERM it has no thickness, so marking it attached there keeps its natural edge smooth.
    const bool erm_in_place = top == Membrane::erm || !state.sheet(Membrane::erm).ever_had(i);
    map.at(i) = glm::u8vec4(255.0F * vec4(erm_in_place, state.sheet(Membrane::ilm).is_attached(i),
                                          top ? state.sheet(*top)[i].stain : 0, 0));
  }
  taken.sheet_map = shared_if_equal(map, previous != nullptr ? previous->sheet_map : nullptr);
  taken.flap.triangles =
      shared_if_equal(std::move(triangles), previous != nullptr ? previous->flap.triangles : nullptr);
  return taken;
}

}  // namespace vitreo
