#include "sim/surgery/tissue/fluids.h"

namespace vitreo {
namespace {

constexpr size_t kMostPuffs = 28;
constexpr float kPuffIntervalS = 0.11F;
constexpr float kLaserIntervalS = 0.3F;

/// How readily a dye stains the ERM and the ILM.
std::array<float, 2> affinity(Dye dye) {
  if (dye == Dye::trypan_blue) return {1.0F, 0.35F};
  if (dye == Dye::triamcinolone) return {1.0F, 0.5F};
  return {0.2F, 1.0F};
}

/// True at regular intervals while an action goes on.
bool is_due(State& state, float interval_s, float dt_s) {
  state.flow_due_s -= dt_s;
  if (state.flow_due_s > 0) return false;
  state.flow_due_s = interval_s;
  return true;
}

void puff_dye(const SimulationModel& model, State& state) {
  std::vector<Puff>& puffs = state.snapshot.fluids.puffs;
  if (puffs.size() == kMostPuffs) puffs.erase(std::ranges::min_element(puffs, {}, &Puff::amount));
  const vec3 tip_mm = state.snapshot.command.tip_mm;
  const vec3 jet = normalize(tip_mm - model.trocar_mm(Port::work));
  puffs.push_back({tip_mm + 0.15F * jet, 3.0F * jet + vec3(1.6F * in_unit_disc(state.luck), 0), 0.22F, 1});
}

/// The dye is heavier than the fluid: it slows, sinks and spreads over the retina.
void billow(const SimulationModel& model, State& state, float clearing_per_s, float dt_s) {
  std::vector<Puff>& puffs = state.snapshot.fluids.puffs;
  for (Puff& puff : puffs) {
    puff.velocity_mm_s = mix(puff.velocity_mm_s, vec3(0, 0, -0.5F), ease(0.9F, dt_s));
    puff.centre_mm += dt_s * puff.velocity_mm_s;
    puff.centre_mm *= std::min((model.eye.shape.radius_mm - 0.7F) / length(puff.centre_mm), 1.0F);
    puff.radius_mm = mix(puff.radius_mm, 1.7F, ease(1.6F, dt_s));
    puff.amount *= 1 - ease(1 / clearing_per_s, dt_s);
  }
  std::erase_if(puffs, [](const Puff& puff) { return puff.amount < 0.01F; });
}

void stain(const SimulationModel& model, State& state, float dt_s) {
  float amount = 0;
  for (const Puff& puff : state.snapshot.fluids.puffs) amount += puff.amount;
  const float exposure = 0.6F * dt_s * saturate(amount / 10);
  const auto uptake = affinity(model.scene.instruments.dye);
  for (int i = 0; i < Sheet::kParticles; ++i) {
    const auto top = state.exposed(i);
    const vec2 chart_mm = Sheet::chart_of(i);
    const float pooled = saturate(1 - dot(chart_mm, chart_mm) / square(3.9F));
    if (top) state.sheet(*top).add_stain(i, exposure * pooled * uptake.at(static_cast<size_t>(*top)));
  }
}

}  // namespace

void flow(const SimulationModel& model, State& state, Action action, float dt_s) {
  Snapshot& snapshot = state.snapshot;
  if (action == Action::stain && is_due(state, kPuffIntervalS, dt_s)) puff_dye(model, state);
  if (!snapshot.fluids.puffs.empty()) {
    billow(model, state, action == Action::wash ? 1.1F : 0.15F, dt_s);
    // Staining is slow, and costs a sweep of the sheets.
    constexpr int kStainEveryTicks = 8;
    if (dt_s > kTickS || state.ticks % kStainEveryTicks == 0)
      stain(model, state, dt_s > kTickS ? dt_s : kStainEveryTicks * dt_s);
  }
  if (action == Action::vitrectomy) snapshot.fluids.vitreous *= 1 - ease(25, dt_s);
  if (action == Action::exchange) snapshot.fluids.air = std::min(snapshot.fluids.air + dt_s / 3.5F, 1.0F);

  if (action == Action::laser && is_due(state, kLaserIntervalS, dt_s)) {
    const vec3 beam = normalize(snapshot.command.tip_mm - model.trocar_mm(Port::work));
    const vec3 burn_mm =
        snapshot.command.tip_mm + beam * sphere_exit_mm(model.eye.shape.radius_mm, snapshot.command.tip_mm, beam);
    snapshot.marks.push_back({model.eye.chart_of(burn_mm), 0.3F, snapshot.clock_s, true});
  }

  Bump& indent = snapshot.deformation.indent;
  indent.height_mm = mix(indent.height_mm, action == Action::indent ? 1.3F : 0, ease(0.4F, dt_s));
  if (action == Action::indent) indent = {1.25F * snapshot.following.looks_at_mm, 6.5F, indent.height_mm};

  if (action == Action::inject && snapshot.punctured) {
    // A dome that keeps its proportions while its volume grows steadily, up to a limit.
    Bump& bleb = snapshot.deformation.bleb;
    if (bleb.height_mm == 0) bleb.centre_mm = model.eye.chart_of(snapshot.command.tip_mm);
    bleb.radius_mm = std::min(std::cbrt(std::pow(bleb.radius_mm, 3.0F) + 1.6F * dt_s), 3.2F);
    bleb.height_mm = 0.2F * bleb.radius_mm;
  }
}

}  // namespace vitreo
