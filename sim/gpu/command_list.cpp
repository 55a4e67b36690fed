#include <cstring>

#include "sim/gpu/handles.h"

namespace vitreo::gpu {
namespace {

constexpr auto kAnyAccess = vk::AccessFlagBits::eMemoryRead | vk::AccessFlagBits::eMemoryWrite;
constexpr auto kWorkStages = vk::PipelineStageFlagBits::eComputeShader | vk::PipelineStageFlagBits::eTransfer;
constexpr uint32_t kMaxTimestamps = 256;

/// A bump allocator of host memory with, if transfers are staged, device memory at the same offsets.
class TransferArena {
 public:
  struct Block {
    Buffer host;
    Buffer device;  ///< The same as `host` unless transfers are staged.
    size_t used_bytes = 0;
  };

  struct Allocation {
    std::span<std::byte> mapped;
    BufferRange device;
  };

  TransferArena(const Device& device, bool is_staged) : device_(&device), is_staged_(is_staged) {}

  Allocation allocate(size_t byte_count) {
    constexpr size_t kMinBlockBytes = size_t{1} << 20U;
    // lavapipe may load the element after the last that a loop visits.
    constexpr size_t kOverreadBytes = 64;
    const size_t padded = round_up(byte_count + kOverreadBytes, kBufferAlignment);
    if (blocks_.empty() || blocks_.back().used_bytes + padded > blocks_.back().host.get_byte_count()) {
      const size_t capacity =
          std::max(padded, blocks_.empty() ? kMinBlockBytes : 2 * blocks_.back().host.get_byte_count());
      const Buffer host(*device_, capacity, Buffer::Kind::host);
      blocks_.push_back({host, is_staged_ ? Buffer(*device_, capacity, Buffer::Kind::device) : host});
    }
    Block& block = blocks_.back();
    const size_t offset = std::exchange(block.used_bytes, block.used_bytes + padded);
    return {block.host.get_mapped_bytes().subspan(offset, byte_count), {block.device, offset, byte_count}};
  }

  void record_copies(const vk::raii::CommandBuffer& commands, Buffer Block::* source, Buffer Block::* target) const {
    for (const Block& block : blocks_) {
      if (!is_staged_ || block.used_bytes == 0) continue;
      commands.copyBuffer((block.*source).get_handles().buffer, (block.*target).get_handles().buffer,
                          vk::BufferCopy(0, 0, block.used_bytes));
    }
  }

  /// Keeps the largest block.
  void reset() {
    if (blocks_.empty()) return;
    blocks_.erase(blocks_.begin(), blocks_.end() - 1);
    blocks_.back().used_bytes = 0;
  }

 private:
  const Device* device_;
  bool is_staged_;
  std::vector<Block> blocks_;
};

/// A command buffer with a pool of its own.
struct Recorder {
  Recorder(const vk::raii::Device& device, uint32_t queue_family)
      : pool(device.createCommandPool({vk::CommandPoolCreateFlagBits::eTransient, queue_family})),
        commands(std::move(device.allocateCommandBuffers({pool, vk::CommandBufferLevel::ePrimary, 1}).front())) {}

  void restart() const {
    pool.reset();
    commands.begin({vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
  }

  void add_barrier() const {
    commands.pipelineBarrier(kWorkStages, kWorkStages, {}, vk::MemoryBarrier(kAnyAccess, kAnyAccess), {}, {});
  }

  void add_host_barrier() const {
    commands.pipelineBarrier(vk::PipelineStageFlagBits::eAllCommands, vk::PipelineStageFlagBits::eHost, {},
                             vk::MemoryBarrier(vk::AccessFlagBits::eMemoryWrite, vk::AccessFlagBits::eHostRead), {},
                             {});
  }

  vk::raii::CommandPool pool;
  vk::raii::CommandBuffer commands;
};

}  // namespace

struct CommandList::Impl {
  Impl(const Device& device, CommandListOptions list_options)
      : owner(device.shared_from_this()), handles(device.get_handles()), options(list_options) {
    if (options.measures_times)
      timestamps = handles.device.createQueryPool({{}, vk::QueryType::eTimestamp, kMaxTimestamps});
    restart();
  }

  void restart() {
    upload_arena.reset();
    download_arena.reset();
    pending_downloads.clear();
    retained.clear();
    timestamp_labels.clear();
    for (const Recorder* recorder : {&uploads, &work, &downloads}) recorder->restart();
    if (options.measures_times) work.commands.resetQueryPool(timestamps, 0, kMaxTimestamps);
    write_timestamp("");
  }

  /// Ends the interval that is attributed to `label`.
  void write_timestamp(std::string_view label) {
    if (!options.measures_times) return;
    check_invariant(timestamp_labels.size() < kMaxTimestamps, "the query pool holds every timestamp");
    work.commands.writeTimestamp(vk::PipelineStageFlagBits::eBottomOfPipe, timestamps, timestamp_labels.size());
    timestamp_labels.push_back(label);
  }

  DeviceTimes read_timestamps() const {
    DeviceTimes times;
    if (!options.measures_times) return times;
    const size_t count = timestamp_labels.size();
    const auto [status, ticks] =
        timestamps.getResults<uint64_t>(0, count, count * sizeof(uint64_t), sizeof(uint64_t),
                                        vk::QueryResultFlagBits::e64 | vk::QueryResultFlagBits::eWait);
    const double tick_s = 1e-9 * handles.physical.getProperties().limits.timestampPeriod;
    for (size_t i = 1; i < count; ++i)
      times[timestamp_labels[i]] += tick_s * static_cast<double>(ticks[i] - ticks[i - 1]);
    return times;
  }

  void submit() {
    using Block = TransferArena::Block;
    upload_arena.record_copies(uploads.commands, &Block::host, &Block::device);
    download_arena.record_copies(downloads.commands, &Block::device, &Block::host);
    const bool copies_back = options.stages_transfers && !pending_downloads.empty();
    (copies_back ? downloads : work).add_host_barrier();
    for (const Recorder* recorder : {&uploads, &work, &downloads}) recorder->commands.end();
    handles.instance.check_validation();

    const std::array compute_commands = {*uploads.commands, *work.commands};
    auto compute = vk::SubmitInfo().setCommandBuffers(compute_commands);
    const std::scoped_lock lock(handles.queue_mutex);
    if (!copies_back) return handles.compute_queue.submit(compute, fence);
    const vk::PipelineStageFlags wait_stage = vk::PipelineStageFlagBits::eTransfer;
    handles.compute_queue.submit(compute.setSignalSemaphores(*work_done));
    handles.transfer_queue.submit(vk::SubmitInfo(*work_done, wait_stage, *downloads.commands), fence);
  }

  std::shared_ptr<const Device> owner;
  Device::Handles& handles;
  CommandListOptions options;
  TransferArena upload_arena{*owner, options.stages_transfers};
  TransferArena download_arena{*owner, options.stages_transfers};
  std::vector<std::pair<std::span<const std::byte>, std::span<uint8_t>>> pending_downloads;
  std::vector<Buffer> retained;
  Recorder uploads{handles.device, handles.compute_family};
  Recorder work{handles.device, handles.compute_family};
  Recorder downloads{handles.device, handles.transfer_family};
  vk::raii::Semaphore work_done = handles.device.createSemaphore({});
  vk::raii::Fence fence = handles.device.createFence({});
  vk::raii::QueryPool timestamps = nullptr;
  std::vector<std::string_view> timestamp_labels;
};

CommandList::CommandList(const Device& device, CommandListOptions options)
    : impl_(device.get_handles().translate_errors([&] { return std::make_unique<Impl>(device, options); })) {}

CommandList::~CommandList() = default;

DeviceAddress CommandList::upload_bytes(std::span<const std::byte> bytes) {
  const auto [staging, range] = impl_->upload_arena.allocate(bytes.size());
  if (!bytes.empty()) std::memcpy(staging.data(), bytes.data(), bytes.size());
  return range.get_address();
}

DeviceAddress CommandList::allocate_download(std::span<uint8_t> destination) {
  const auto [staging, range] = impl_->download_arena.allocate(destination.size());
  impl_->pending_downloads.emplace_back(staging, destination);
  return range.get_address();
}

void CommandList::retain(const Buffer& buffer) { impl_->retained.push_back(buffer); }

void CommandList::fill_with_zeros(const BufferRange& range) {
  retain(range.buffer);
  impl_->work.add_barrier();
  impl_->work.commands.fillBuffer(range.buffer.get_handles().buffer, range.offset, range.byte_count, 0);
  impl_->write_timestamp("fill");
}

void CommandList::write(const Buffer& destination, std::span<const std::byte> bytes) {
  const auto [staging, range] = impl_->upload_arena.allocate(bytes.size());
  std::memcpy(staging.data(), bytes.data(), bytes.size());
  retain(destination);
  impl_->work.add_barrier();
  impl_->work.commands.copyBuffer(range.buffer.get_handles().buffer, destination.get_handles().buffer,
                                  vk::BufferCopy(range.offset, 0, bytes.size()));
}

void CommandList::dispatch_with_bytes(const Kernel& kernel, std::array<size_t, 3> group_counts,
                                      std::span<const std::byte> push_constants) {
  if (std::ranges::contains(group_counts, 0)) return;
  const vk::raii::CommandBuffer& commands = impl_->work.commands;
  impl_->work.add_barrier();
  commands.bindPipeline(vk::PipelineBindPoint::eCompute, impl_->handles.get_pipeline(kernel));
  commands.pushConstants<std::byte>(impl_->handles.pipeline_layout, vk::ShaderStageFlagBits::eCompute, 0,
                                    push_constants);
  commands.dispatch(group_counts[0], group_counts[1], group_counts[2]);
  impl_->write_timestamp(kernel.shader);
}

void CommandList::release_to_importer(const BufferRange& range) {
  retain(range.buffer);
  const vk::BufferMemoryBarrier release(vk::AccessFlagBits::eShaderWrite, {}, impl_->handles.compute_family,
                                        vk::QueueFamilyExternal, range.buffer.get_handles().buffer, range.offset,
                                        range.byte_count);
  impl_->work.commands.pipelineBarrier(vk::PipelineStageFlagBits::eComputeShader,
                                       vk::PipelineStageFlagBits::eBottomOfPipe, {}, {}, release, {});
}

DeviceTimes CommandList::submit_and_wait() {
  Impl& impl = *impl_;
  return impl.handles.translate_errors([&] {
    impl.submit();
    check_invariant(impl.handles.device.waitForFences(*impl.fence, vk::True, UINT64_MAX) == vk::Result::eSuccess,
                    "a wait without a timeout succeeds");
    impl.handles.device.resetFences(*impl.fence);
    impl.handles.instance.check_validation();
    for (const auto& [staging, destination] : impl.pending_downloads)
      std::memcpy(destination.data(), staging.data(), destination.size());
    DeviceTimes times = impl.read_timestamps();
    impl.restart();
    return times;
  });
}

}  // namespace vitreo::gpu
