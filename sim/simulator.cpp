#include "sim/simulator.h"

#include "core/error.h"
#include "core/log.h"
#include "core/parallel/threads.h"
#include "sim/episode_cache.h"
#include "sim/render/renderer.h"
#include "sim/render/tissues.h"

namespace vitreo {
namespace {

std::atomic_flag is_device_logged;

/// The episodes that hold about `frame_count` frames, up to `max_count`, and always enough for every thread.
size_t count_episodes(const ProcedureSettings& procedure, size_t frame_count, size_t max_count) {
  return std::max<size_t>(std::min(frame_count / frames_in(procedure.duration_s, procedure.fps), max_count),
                          2 * get_thread_budget() + 1);
}

/// The present keystep's title, if the scene burns it in.
std::string_view get_caption(const Episode& episode, size_t frame) {
  if (!episode.model->scene.camera.captions) return {};
  const double time_s = (static_cast<double>(frame) + 0.5) / episode.sequence.fps;
  for (const Keystep& step : episode.sequence.keysteps) {
    if (step.start_s <= time_s && time_s < step.end_s)
      return std::string_view(step.text).substr(0, step.text.find_first_of(":."));
  }
  return {};
}

}  // namespace

struct Simulator::Impl {
  Impl(const Simulator& owner, const ProcedureSettings& procedure, InstrumentMode instrument_mode)
      : episodes(
            [&owner, instrument_mode](size_t index) {
              check_invariant(index < owner.size(), "the sequence exists");
              Episode episode = rollout(owner.scene_, owner.seed_, index);
              return instrument_mode == InstrumentMode::removed ? remove_instrument(std::move(episode))
                                                                : std::move(episode);
            },
            count_episodes(procedure, 20000, 24), count_episodes(procedure, 120000, 1024)) {}

  Renderer& get_renderer() {
    const std::scoped_lock lock(renderer_mutex);
    if (!renderer) renderer = Renderer::open();
    return *renderer;
  }

  Batch render(std::span<const FrameRef> refs, std::span<const Stream> streams, MemoryImporter* importer) {
    std::map<size_t, std::shared_ptr<const Episode>> by_index;
    std::vector<size_t> indices;
    for (const FrameRef& ref : refs) {
      if (by_index.try_emplace(ref.sequence).second) indices.push_back(ref.sequence);
    }
    episodes.reserve(indices.size());
    parallel_for(indices.size(), [&](size_t i) { by_index.at(indices[i]) = episodes.get_episode(indices[i]); });
    std::vector<Frame> frames;
    frames.reserve(refs.size());
    for (const FrameRef& ref : refs) {
      const Episode& episode = *by_index.at(ref.sequence);
      frames.push_back({episode.model, &episode.frames.at(ref.frame), ref.frame, get_caption(episode, ref.frame)});
    }
    if (!is_device_logged.test_and_set()) log("Rendering on {}", get_renderer().get_device_info().name);
    return get_renderer().render(frames, streams, importer);
  }

  EpisodeCache episodes;
  std::mutex renderer_mutex;
  std::shared_ptr<Renderer> renderer;
};

Simulator::Simulator(Config scene, uint64_t seed, size_t sequences, DeviceInitMode init_mode,
                     InstrumentMode instrument_mode)
    : scene_(std::move(scene)),
      seed_(seed),
      sequences_(sequences),
      impl_(std::make_unique<Impl>(*this, draw_scene(scene_, sequence_key(seed, 0)).procedure, instrument_mode)) {
  impl_->episodes.get_episode(0);
  if (init_mode == DeviceInitMode::now) impl_->get_renderer();
}

Simulator::~Simulator() = default;

Json Simulator::get_metadata() const {
  Json metadata = {
      {"simulated", true}, {"seed", seed_}, {"phases", names_of<Phase>()}, {"mask_classes", mask_classes()}};
  metadata["settings"] = rules_in_force(scene_table(), scene_);
  metadata["settings_given"] = scene_;
  if (const Json checksums = hash_scene_inputs(scene_); !checksums.empty()) metadata["inputs"] = checksums;
  return metadata;
}

std::string Simulator::id(size_t sequence) const { return sequence_id(sequence); }

std::string Simulator::eye_id(size_t sequence) const { return eye_id_of(sequence_key(seed_, sequence)); }

std::string Simulator::renderer() {
  const gpu::PhysicalDeviceInfo& device = impl_->get_renderer().get_device_info();
  return device.name + ", " + device.driver;
}

std::shared_ptr<const Sequence> Simulator::get_sequence_info(size_t sequence) {
  const auto episode = impl_->episodes.get_episode(sequence);
  return {episode, &episode->sequence};
}

Batch Simulator::read(std::span<const FrameRef> frames, std::span<const Stream> streams) {
  return impl_->render(frames, streams, nullptr);
}

Batch Simulator::read_to_device(std::span<const FrameRef> frames, std::span<const Stream> streams,
                                MemoryImporter& importer) {
  return impl_->render(frames, streams, &importer);
}

bool Simulator::renders_on_gpu() { return !impl_->get_renderer().get_device_info().is_cpu; }

void Simulator::reserve_episodes(size_t count) { impl_->episodes.reserve(count); }

size_t Simulator::get_rollout_count() const { return impl_->episodes.get_rollout_count(); }

void Simulator::disable_device_log() { is_device_logged.test_and_set(); }

size_t Simulator::frames(size_t sequence) const {
  const ProcedureSettings procedure = draw_scene(scene_, sequence_key(seed_, sequence)).procedure;
  return frames_in(filmed_s(procedure), procedure.fps);
}

Json Simulator::settings(size_t sequence) const { return draw_scene(scene_, sequence_key(seed_, sequence)).drawn(); }

size_t Simulator::expected_frames() const {
  const size_t sampled = std::min<size_t>(sequences_, 1000);
  size_t total = 0;
  for (size_t index = 0; index < sampled; ++index) total += frames(index);
  return total * sequences_ / sampled;
}

}  // namespace vitreo
