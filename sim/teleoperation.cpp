#include "sim/teleoperation.h"

#include "sim/render/renderer.h"
#include "sim/surgery/control/steering.h"
#include "sim/surgery/labels.h"

namespace vitreo {

struct Teleoperation::Impl {
  Impl(const Config& scene, Key key)
      : shared_model(std::make_shared<const SimulationModel>(draw_scene(scene, key), key)) {}

  std::shared_ptr<const SimulationModel> shared_model;
  const SimulationModel& model = *shared_model;
  State state{model};
  std::shared_ptr<Renderer> renderer = Renderer::open();
  std::optional<Waypoint> last;
  size_t frames = 0;
  std::mutex one_caller;
};

Teleoperation::Teleoperation(const Config& scene, uint64_t seed, size_t sequence)
    : impl_(std::make_unique<Impl>(scene, sequence_key(seed, sequence))) {
  for (const auto& [action, seconds] : preparation(impl_->model)) skip(impl_->model, impl_->state, action, seconds);
}

Teleoperation::~Teleoperation() = default;

Teleoperation::Observation Teleoperation::step(std::array<float, 3> tip_mm, float jaw_closure) {
  const std::scoped_lock lock(impl_->one_caller);
  const SimulationModel& model = impl_->model;
  State& state = impl_->state;
  const Waypoint to{{tip_mm[0], tip_mm[1], tip_mm[2]}, jaw_closure};
  check_waypoint(model, to, "step");
  const Waypoint from = std::exchange(impl_->last, to).value_or(to);
  const size_t frame = impl_->frames++;
  const int64_t ticks =
      std::llround(static_cast<double>(frame) * kTicksPerSecond / model.scene.procedure.fps) + 1 - state.ticks;
  const size_t earlier_events = state.events.size();
  for (int64_t tick = 1; tick <= ticks; ++tick)
    advance(model, state, steer(model, state.snapshot, from, to, static_cast<float>(tick) / static_cast<float>(ticks)));

  const std::vector<Snapshot> snapshot = {take_snapshot(state, nullptr)};
  Observation seen{{}, label_frames(model, snapshot, frame), {}};
  for (const Event& event : std::span(state.events).subspan(earlier_events)) seen.events.push_back(name_of(event.kind));
  seen.frame = impl_->renderer->render(std::array{Frame{impl_->shared_model, snapshot.data(), frame}},
                                       model.scene.output.streams);
  return seen;
}

}  // namespace vitreo
