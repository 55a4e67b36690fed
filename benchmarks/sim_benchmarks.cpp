// The simulator without encoders or a disk. Each benchmark sets counters, which benchmarks/bench.py reports.
#include <benchmark/benchmark.h>

#include "core/gpu/cuda_driver.h"
#include "core/log.h"
#include "core/parallel/threads.h"
#include "sim/render/renderer.h"
#include "sim/simulator.h"
#include "sim/surgery/episode.h"

namespace vitreo {
namespace {

constexpr std::array kStandardStreams = {Stream::microscope, Stream::oct_along, Stream::oct_across};

std::vector<Frame> list_frames(std::span<const Episode> episodes) {
  std::vector<Frame> frames;
  for (const Episode& episode : episodes) {
    for (size_t i = 0; i < episode.frames.size(); ++i) frames.push_back({episode.model, &episode.frames[i], i});
  }
  return frames;
}

std::vector<Episode> roll_out_episodes(const ConfigChoice& choice, size_t count) {
  const Config scene = load_scene(choice);
  std::vector<Episode> episodes(count);
  parallel_for(count, [&](size_t i) { episodes[i] = rollout(scene, 0, i); });
  return episodes;
}

/// Into CUDA's memory where there is a CUDA device, and otherwise into the host's.
void read_frames(benchmark::State& state, Simulator& simulator, std::span<const FrameRef> frames) {
  MemoryImporter* importer = cuda::get_memory_importer();
  const Batch batch = importer != nullptr ? simulator.read_to_device(frames, kStandardStreams, *importer)
                                          : simulator.read(frames, kStandardStreams);
  if (importer != nullptr && batch.begin()->second.memory_space != MemorySpace::device)
    state.SkipWithError("the frames went through host memory");
}

/// Seconds from drawing an eye's settings to its first frame.
void new_eye(benchmark::State& state) {
  const Config scene = load_scene({"standard", {"procedure={duration_s: 0.1, phases: membrane_peeling}"}});
  const auto renderer = Renderer::open();
  size_t eye_count = 0;
  const auto render_eye = [&] {
    renderer->render(list_frames(std::array{rollout(scene, 0, eye_count++)}), kStandardStreams);
  };
  render_eye();
  const Stopwatch watch;
  while (state.KeepRunning()) render_eye();
  state.counters["value"] = watch.seconds() / static_cast<double>(eye_count - 1);
}

/// Seconds of peeling for each second of one core: physics, surgeon, labels and words.
void peeling_physics(benchmark::State& state) {
  const Config scene = load_scene({"standard", {"procedure={duration_s: 20, phases: membrane_peeling}"}});
  size_t operations = 0;
  const Stopwatch watch;
  while (state.KeepRunning()) benchmark::DoNotOptimize(rollout(scene, 0, operations++));
  state.counters["value"] = 20 * static_cast<double>(operations) / watch.seconds();
}

/// Frames a second into host memory, while peeling.
void frames(benchmark::State& state, const std::string& preset, size_t stream_count) {
  const auto episodes =
      roll_out_episodes({preset, {"procedure={duration_s: 12, fps: 5, phases: membrane_peeling}"}}, 3);
  const std::vector<Frame> frames = list_frames(episodes);
  const auto streams = std::span(kStandardStreams).first(stream_count);
  const auto renderer = Renderer::open();
  renderer->render(frames, streams);
  const Stopwatch watch;
  while (state.KeepRunning()) renderer->render(frames, streams);
  state.counters["value"] = static_cast<double>(state.iterations() * frames.size()) / watch.seconds();
}

/// Microseconds of device time in each shader, for each frame of whole operations, from timestamp queries.
void shader_profile(benchmark::State& state, const std::string& preset) {
  const auto device = std::make_shared<gpu::Device>();
  RendererOptions options = RendererOptions::for_device(device->get_info());
  options.commands.measures_times = true;
  Renderer renderer(device, options);
  const auto episodes =
      roll_out_episodes({preset, {device->get_info().is_cpu ? "procedure.fps=0.5" : "procedure.fps=5"}}, 8);
  const std::vector<Frame> frames = list_frames(episodes);
  renderer.render(frames, kStandardStreams);
  for (const auto& [shader, seconds] : renderer.take_device_times()) {
    if (shader.starts_with("eye/"))
      state.counters[fmt::format("{} (each eye)", shader)] = 1e6 * seconds / std::ssize(episodes);
  }
  while (state.KeepRunning()) renderer.render(frames, kStandardStreams);
  for (const auto& [shader, seconds] : renderer.take_device_times()) {
    const double microseconds = 1e6 * seconds / static_cast<double>(state.iterations() * frames.size());
    state.counters[std::string(shader)] = microseconds;
    state.counters["value"] += microseconds;
  }
}

/// Frames a second of whole operations into host memory, physics included, as benchmarks/binding.py reads them.
void whole_operations(benchmark::State& state) {
  const Config scene = load_scene({"standard", {fmt::format("procedure.duration_s={}", state.range())}});
  Simulator simulator(scene, 0, 2);
  simulator.read(frame_range(0, 0, 1), kStandardStreams);
  const Stopwatch watch;
  while (state.KeepRunning()) {
    for (size_t sequence = 0; sequence < simulator.size(); ++sequence) {
      for (size_t first = 0, end = simulator.frames(sequence); first < end; first += 32)
        simulator.read(frame_range(sequence, first, std::min<size_t>(first + 32, end)), kStandardStreams);
    }
  }
  state.counters["value"] = static_cast<double>(simulator.expected_frames()) / watch.seconds();
}

/// Frames a second in batches of random frames from 64 eyes that are already rolled out, three batches at a time, as a
/// data loader reads them. The first batches make the eyes' maps, and are not timed.
void mixed_batches(benchmark::State& state) {
  constexpr size_t kEyeCount = 64;
  Simulator simulator(load_scene({"standard", {}}), 0, kEyeCount);
  std::vector<std::shared_ptr<const Sequence>> window(kEyeCount);
  parallel_for(kEyeCount, [&](size_t i) { window[i] = simulator.get_sequence_info(i); });
  const size_t batch_size = state.range();
  const size_t batch_count = (simulator.renders_on_gpu() ? 100000 : 1000) / batch_size;
  const auto read_batch = [&](size_t batch) {
    Random random(Key().child("batch", batch));
    std::vector<FrameRef> frames(batch_size);
    for (size_t i = 0; i < batch_size; ++i) frames[i] = {i % kEyeCount, random.index(window[i % kEyeCount]->frames())};
    read_frames(state, simulator, frames);
    return batch;
  };
  prefetch_ordered(batch_count, batch_count + 3, 2, read_batch, [](size_t, size_t) {});
  const Stopwatch watch;
  while (state.KeepRunning()) prefetch_ordered(0, batch_count, 2, read_batch, [](size_t, size_t) {});
  state.counters["value"] = static_cast<double>(batch_count * batch_size) / watch.seconds();
}

/// Frames a second when every core makes new eyes, rolls their operations out, and reads every frame once.
void new_operations(benchmark::State& state) {
  const auto renderer = Renderer::open();
  Simulator simulator(load_scene({"standard", {}}), 0,
                      (renderer->get_device_info().is_cpu ? 1UZ : 8UZ) * get_thread_budget());
  Simulator warm_up(load_scene({"standard", {"procedure.fps=2"}}), 1, 1);
  read_frames(state, warm_up, frame_range(0, 0, warm_up.frames(0)));
  const Stopwatch watch;
  while (state.KeepRunning()) {
    parallel_for(simulator.size(), [&](size_t sequence) {
      const size_t end = simulator.frames(sequence);
      for (size_t first = 0; first < end; first += 128)
        read_frames(state, simulator, frame_range(sequence, first, std::min<size_t>(first + 128, end)));
    });
  }
  state.counters["value"] = static_cast<double>(simulator.expected_frames()) / watch.seconds();
}

BENCHMARK(mixed_batches)->Arg(64)->Arg(256)->Iterations(1);
BENCHMARK(new_operations)->Iterations(1);
BENCHMARK(whole_operations)->Arg(3)->Arg(30)->Iterations(1);
BENCHMARK(new_eye)->Iterations(12);
BENCHMARK(peeling_physics)->Iterations(12);
BENCHMARK_CAPTURE(frames, standard, "standard", 3)->Iterations(3);
BENCHMARK_CAPTURE(frames, microscope_336, "standard", 1)->Iterations(3);
BENCHMARK_CAPTURE(frames, microscope_1024, "full", 1)->Iterations(1);
BENCHMARK_CAPTURE(shader_profile, standard, "standard")->Iterations(2);
BENCHMARK_CAPTURE(shader_profile, tiny, "tiny")->Iterations(2);

const bool kHasThreadBudget = (set_thread_budget(0), true);

}  // namespace
}  // namespace vitreo
