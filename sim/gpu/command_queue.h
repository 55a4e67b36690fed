#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "sim/gpu/command_list.h"

namespace vitreo::gpu {

/// Runs work on a device for any number of threads, and reuses their command lists.
class CommandQueue {
 public:
  CommandQueue(std::shared_ptr<Device> device, CommandListOptions options)
      : device_(std::move(device)), options_(options) {}

  const Device& get_device() const { return *device_; }

  /// Calls `record`, submits what it recorded, and waits for it. If `record` throws, nothing is submitted.
  void execute(const std::function<void(CommandList&)>& record);

  /// A new device buffer with these contents.
  Buffer make_buffer(std::span<const std::byte> contents);

  /// The sums since the last call.
  DeviceTimes take_device_times();

 private:
  std::shared_ptr<Device> device_;
  CommandListOptions options_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<CommandList>> idle_lists_;
  DeviceTimes device_times_;
};

/// Device memory for intermediate results. All submissions share it, since their dispatches never overlap. It is zero
/// when allocated, so it is zero at the start of every submission if each one zeroes what it wrote.
class ScratchBuffer {
 public:
  explicit ScratchBuffer(CommandQueue& queue) : queue_(&queue) {}

  /// The range stays valid until `commands` has finished.
  BufferRange reserve(CommandList& commands, size_t byte_count);

 private:
  CommandQueue* queue_;
  std::mutex mutex_;
  std::optional<Buffer> buffer_;
};

}  // namespace vitreo::gpu
