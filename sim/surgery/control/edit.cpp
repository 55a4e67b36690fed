#include "sim/surgery/control/edit.h"

namespace vitreo {
namespace {

constexpr std::array kUsualWeights = {0.12F, 0.14F, 0.16F, 0.44F, 0.14F};
constexpr float kShortestForTwoPeelsS = 35;

}  // namespace

std::vector<Shot> plan_edit(const SimulationModel& model) {
  const ProcedureSettings& procedure = model.scene.procedure;
  const SurgeonSettings& surgeon = model.scene.surgeon;
  Random random(model.key.child("edit"));
  const auto wanted = [&](Phase phase) { return std::ranges::contains(procedure.phases, phase); };
  const bool has_erm = model.scene.eye.erm_stage > 0;
  const bool two_peels =
      has_erm && surgeon.peels_ilm && wanted(Phase::membrane_peeling) && procedure.duration_s >= kShortestForTwoPeelsS;

  std::vector<Shot> shots;
  const auto add = [&](Phase phase, Membrane membrane, float share) {
    const float spread = phase == Phase::membrane_peeling ? 0.5F * surgeon.phase_spread : surgeon.phase_spread;
    const float weight =
        share * kUsualWeights.at(static_cast<size_t>(phase)) * std::exp(spread * clamp(random.normal(), -1.7F, 1.7F));
    if (wanted(phase)) shots.push_back({phase, membrane, weight});
  };
  const Membrane first = has_erm ? Membrane::erm : Membrane::ilm;
  add(Phase::anterior_preparation, first, 1);
  add(Phase::posterior_preparation, first, 1);
  add(Phase::membrane_identification, first, 1);
  // Dye often shows vitreous that was missed, and the surgeon goes back for it.
  if (random.chance(0.15F) && procedure.duration_s >= kShortestForTwoPeelsS)
    add(Phase::posterior_preparation, first, 0.6F);
  add(Phase::membrane_peeling, first, 1);
  if (two_peels) {
    add(Phase::membrane_identification, Membrane::ilm, 0.6F);
    add(Phase::membrane_peeling, Membrane::ilm, 0.6F);
  }
  add(Phase::retina_stabilization, first, 1);

  if (procedure.phases.size() == names_of<Phase>().size()) {
    shots.erase(shots.begin(), shots.begin() + procedure.phases_missed);
    if (procedure.stops_early) shots.back().weight = 0;
  }
  return shots;
}

}  // namespace vitreo
