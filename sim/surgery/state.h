#pragma once

#include "sim/surgery/tissue/sheet.h"

namespace vitreo {

constexpr int kTicksPerSecond = 120;
constexpr float kTickS = 1.0F / kTicksPerSecond;

/// All that changes during an operation.
struct State {
  explicit State(const SimulationModel& model);

  Sheet& sheet(Membrane kind) { return sheets.at(static_cast<size_t>(kind)); }
  const Sheet& sheet(Membrane kind) const { return sheets.at(static_cast<size_t>(kind)); }

  /// The membrane that lies on top at a particle, if any is left.
  std::optional<Membrane> exposed(int particle) const;

  double time_s() const { return static_cast<double>(ticks) / kTicksPerSecond; }
  void note(EventKind kind, std::optional<Membrane> membrane = {}) { events.push_back({time_s(), kind, membrane}); }

  Snapshot snapshot;  ///< Bar what `take_snapshot` derives from the sheets.
  std::array<Sheet, 2> sheets;
  std::vector<Event> events;
  Random luck;
  int64_t ticks = 0;
  double skipped_s = 0;
  bool just_cut = true;
  float deepest_press_mm = 0;  ///< Since the tip touched down.
  float strain_s = 0;          ///< How long the retina has been under harmful traction.
  float flow_due_s = 0;        ///< Until the next puff of dye or pulse of laser.
};

/// Runs one tick. The surgeon, a replayed trajectory and any other controller change the operation only through this
/// and `skip`.
void advance(const SimulationModel& model, State& state, const Command& command);

/// How long these take where a video leaves them out.
constexpr float kVitrectomyS = 120;
constexpr float kStainS = 2.5F;
constexpr float kWashS = 6;

/// An edit: `seconds` pass unseen, spent on `action`. Fluids move on and loose membrane is taken out; nothing peels.
void skip(const SimulationModel& model, State& state, Action action, float seconds);

/// Shares what has not changed with `previous`, which may be null.
Snapshot take_snapshot(const State& state, const Snapshot* previous);

/// The share of the way to its target that a quantity with this time constant goes in `dt_s`.
inline float ease(float lag_s, float dt_s = kTickS) { return dt_s / (lag_s + dt_s); }

}  // namespace vitreo
