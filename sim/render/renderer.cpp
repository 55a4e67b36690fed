#include "sim/render/renderer.h"

#include <unistd.h>

#include <semaphore>

#include "core/parallel/threads.h"
#include "sim/gpu/export_pool.h"
#include "sim/render/eye_map_cache.h"
#include "sim/render/microscope_pass.h"
#include "sim/render/oct_pass.h"
#include "sim/surgery/episode.h"

namespace vitreo {
namespace {

constexpr size_t kMaxSubmissionsInFlight = 8;
constexpr size_t kMaxFramesPerSubmission = 256;
constexpr size_t kMemoryPerEyeMapBudget = 8;

/// The shapes of the requested streams, without memory.
Batch make_empty_batch(std::span<const Frame> frames, std::span<const Stream> streams) {
  Batch batch;
  for (size_t i = 0; i < frames.size(); ++i) {
    if (i > 0 && frames[i].model == frames[i - 1].model) continue;
    for (const Stream stream : streams) add_to_batch(batch, stream, shape_of(frames[i].model->scene, stream), 0);
  }
  return batch;
}

/// What a frame adds to the largest buffer of its submission.
size_t count_scratch_words(const Frame& frame, const Batch& batch) {
  const Size size = frame.model->scene.microscope.size;
  const size_t samples_per_side = MicroscopePass::get_samples_per_side(size);
  size_t word_count = std::max<size_t>(samples_per_side * samples_per_side, 2) * size.width * size.height;
  // A narrow volume is bounded by its slice count, which is a dimension of its dispatches.
  for (const auto& [stream, images] : batch)
    word_count = std::max(word_count, size_t{4} * std::max(images.shape.width, 256) * images.shape.height);
  for (const Tool& tool : frame.model->tools)
    word_count =
        std::max(word_count, kToolInstances * tool.model->vertices.size() * sizeof(PosedVertex) / sizeof(uint32_t));
  return word_count;
}

}  // namespace

RendererOptions RendererOptions::for_gpu(size_t memory_bytes) {
  return {.max_submission_words = size_t{60} << 20U, .max_eye_map_bytes = memory_bytes / kMemoryPerEyeMapBudget};
}

RendererOptions RendererOptions::for_device(const gpu::PhysicalDeviceInfo& device) {
  if (!device.is_cpu) return for_gpu(device.memory_bytes);
  return {.max_submission_words = size_t{4} << 20U,
          .max_eye_map_bytes = device.memory_bytes / kMemoryPerEyeMapBudget,
          .rasterizer = RasterizerMode::cpu,
          .commands = {.stages_transfers = false}};
}

struct Renderer::Impl {
  /// The images of one call, and the exported buffer that holds them if they are in device memory.
  struct Output {
    Batch batch;
    std::optional<gpu::ExportPool::Lease> lease;
  };

  Impl(const std::shared_ptr<gpu::Device>& device, RendererOptions renderer_options)
      : options(renderer_options), queue(device, options.commands) {}

  Output allocate_output(std::span<const Frame> frames, std::span<const Stream> streams, MemoryImporter* importer) {
    Output output{make_empty_batch(frames, streams)};
    const auto get_padded_bytes = [&](const ImageBatch& images) {
      return gpu::round_up(frames.size() * images.shape.bytes(), gpu::kBufferAlignment);
    };
    size_t total_bytes = 0;
    for (const auto& [stream, images] : output.batch) total_bytes += get_padded_bytes(images);
    if (importer != nullptr && total_bytes > 0) output.lease = export_pool.acquire(total_bytes, *importer);
    size_t offset = 0;
    for (auto& [stream, images] : output.batch) {
      if (!output.lease) {
        images = ImageBatch(images.shape, frames.size());
        continue;
      }
      images.count = frames.size();
      images.data = {output.lease->imported, output.lease->imported.get() + offset};
      images.memory_space = MemorySpace::device;
      offset += get_padded_bytes(images);
    }
    return output;
  }

  /// The first frame of each submission, and then the frame count. All submissions in flight together need no more
  /// eye maps than the budget holds.
  std::vector<size_t> split_into_submissions(std::span<const Frame> frames, const Batch& batch) const {
    std::vector<size_t> starts = {0};
    std::set<const SimulationModel*> models;
    size_t word_count = 0;
    for (size_t i = 0; i < frames.size(); ++i) {
      const size_t frame_words = count_scratch_words(frames[i], batch);
      models.insert(frames[i].model.get());
      word_count += frame_words;
      const size_t eye_bytes = models.size() * EyeMapCache::get_eye_bytes(frames[i].model->scene);
      const bool is_full = word_count > options.max_submission_words || i - starts.back() == kMaxFramesPerSubmission ||
                           (models.size() > 1 && eye_bytes * kMaxSubmissionsInFlight > options.max_eye_map_bytes);
      if (!is_full || i == starts.back()) continue;
      starts.push_back(i);
      models = {frames[i].model.get()};
      word_count = frame_words;
    }
    starts.push_back(frames.size());
    return starts;
  }

  std::map<const SimulationModel*, EyeMapCache::ResidentEye> load_eyes(std::span<const Frame> frames,
                                                                       bool needs_fundus) {
    std::map<const SimulationModel*, EyeMapCache::ResidentEye> eyes;
    std::vector<const Frame*> first_frames;
    for (const Frame& frame : frames) {
      if (eyes.try_emplace(frame.model.get()).second) first_frames.push_back(&frame);
    }
    parallel_for(first_frames.size(), [&](size_t i) {
      eyes.at(first_frames[i]->model.get()) = eye_maps.get_eye(first_frames[i]->model, needs_fundus);
    });
    return eyes;
  }

  /// Renders `frames` into the slots of `output` from `first_slot` on.
  void submit(std::span<const Frame> frames, const Output& output, size_t first_slot) {
    free_slots.acquire();
    const std::unique_ptr<decltype(free_slots), decltype([](auto* slots) { slots->release(); })> slot(&free_slots);
    const Batch& batch = output.batch;
    const bool needs_fundus = batch.contains(Stream::microscope) || batch.contains(Stream::microscope_right) ||
                              batch.contains(Stream::microscope_mask) || batch.contains(Stream::depth);
    const auto eyes = load_eyes(frames, needs_fundus);
    queue.execute([&](gpu::CommandList& commands) {
      std::vector<ResidentFrame> resident;
      resident.reserve(frames.size());
      for (const Frame& frame : frames)
        resident.push_back({frame, eyes.at(frame.model.get()).maps, commands.upload(*frame.snapshot->sheet_map)});

      std::map<Stream, gpu::DeviceAddress> addresses;
      std::vector<gpu::BufferRange> exported_ranges;
      for (const auto& [stream, images] : batch) {
        const std::span destination(images.frame(first_slot).data(), frames.size() * images.shape.bytes());
        if (output.lease) {
          const size_t offset = destination.data() - output.lease->imported.get();
          exported_ranges.push_back({output.lease->buffer, offset, destination.size()});
        }
        addresses[stream] =
            output.lease ? exported_ranges.back().get_address() : commands.allocate_download(destination);
      }
      record_sensors(commands, resident, addresses);
      for (const gpu::BufferRange& range : exported_ranges) commands.release_to_importer(range);
    });
    frame_count += frames.size();
    ++submission_count;
  }

  /// A stream that `outputs` lacks gets the address 0.
  void record_sensors(gpu::CommandList& commands, std::span<const ResidentFrame> frames,
                      std::map<Stream, gpu::DeviceAddress>& outputs) {
    using enum Stream;
    const MeshBatch meshes = mesh_pass.record(commands, frames);
    microscope_pass.record(commands, frames, meshes, Side::left,
                           {outputs[microscope], outputs[microscope_mask], outputs[depth]});
    microscope_pass.record(commands, frames, meshes, Side::right, {outputs[microscope_right]});
    b_scan_pass.record(commands, frames, meshes, ScanKind::along, {outputs[oct_along], outputs[oct_along_mask]});
    b_scan_pass.record(commands, frames, meshes, ScanKind::across, {outputs[oct_across], outputs[oct_across_mask]});
    b_scan_pass.record(commands, frames, meshes, ScanKind::volume, {outputs[oct_volume]});
  }

  RendererOptions options;
  gpu::CommandQueue queue;
  EyeMapCache eye_maps{queue, options.max_eye_map_bytes};
  gpu::ExportPool export_pool{queue.get_device(), options.max_eye_map_bytes / 2};
  MeshPass mesh_pass{queue};
  MicroscopePass microscope_pass{queue, options.rasterizer};
  BScanPass b_scan_pass{queue};
  std::counting_semaphore<kMaxSubmissionsInFlight> free_slots{kMaxSubmissionsInFlight};
  std::atomic<size_t> frame_count = 0;
  std::atomic<size_t> submission_count = 0;
};

Renderer::Renderer(const std::shared_ptr<gpu::Device>& device, RendererOptions options)
    : impl_(std::make_unique<Impl>(device, options)) {}

Renderer::~Renderer() = default;

std::shared_ptr<Renderer> Renderer::open() {
  static std::mutex mutex;
  static std::map<pid_t, std::weak_ptr<Renderer>> by_process;  // a forked child cannot use its parent's
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Renderer> renderer = by_process[getpid()].lock();
  if (renderer) return renderer;
  const auto device = std::make_shared<gpu::Device>();
  by_process[getpid()] = renderer = std::make_shared<Renderer>(device, RendererOptions::for_device(device->get_info()));
  return renderer;
}

Batch Renderer::render(std::span<const Frame> frames, std::span<const Stream> streams, MemoryImporter* importer) {
  const Impl::Output output = impl_->allocate_output(frames, streams, importer);
  if (output.batch.empty()) return {};
  const std::vector<size_t> starts = impl_->split_into_submissions(frames, output.batch);
  parallel_for(starts.size() - 1, [&](size_t i) {
    impl_->submit(frames.subspan(starts[i], starts[i + 1] - starts[i]), output, starts[i]);
  });
  return output.batch;
}

const gpu::PhysicalDeviceInfo& Renderer::get_device_info() const { return impl_->queue.get_device().get_info(); }

RendererStatistics Renderer::get_statistics() const {
  return {impl_->frame_count, impl_->submission_count, impl_->eye_maps.get_miss_count()};
}

gpu::DeviceTimes Renderer::take_device_times() { return impl_->queue.take_device_times(); }

}  // namespace vitreo
