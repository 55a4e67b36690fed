#include "sim/gpu/command_queue.h"

#include <bit>
#include <utility>

namespace vitreo::gpu {

void CommandQueue::execute(const std::function<void(CommandList&)>& record) {
  std::unique_ptr<CommandList> commands;
  if (const std::scoped_lock lock(mutex_); !idle_lists_.empty()) {
    commands = std::move(idle_lists_.back());
    idle_lists_.pop_back();
  }
  if (!commands) commands = std::make_unique<CommandList>(*device_, options_);
  record(*commands);
  const DeviceTimes times = commands->submit_and_wait();
  const std::scoped_lock lock(mutex_);
  for (const auto& [shader, seconds] : times) device_times_[shader] += seconds;
  idle_lists_.push_back(std::move(commands));
}

Buffer CommandQueue::make_buffer(std::span<const std::byte> contents) {
  Buffer buffer(*device_, contents.size(), Buffer::Kind::device);
  execute([&](CommandList& commands) { commands.write(buffer, contents); });
  return buffer;
}

DeviceTimes CommandQueue::take_device_times() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(device_times_, {});
}

BufferRange ScratchBuffer::reserve(CommandList& commands, size_t byte_count) {
  const std::scoped_lock lock(mutex_);
  if (!buffer_ || buffer_->get_byte_count() < byte_count) {
    const size_t capacity = std::bit_ceil(std::max(byte_count, kBufferAlignment));
    const Buffer larger(queue_->get_device(), capacity, Buffer::Kind::device);
    queue_->execute([&](CommandList& setup) { setup.fill_with_zeros({larger, 0, capacity}); });
    buffer_ = larger;
  }
  commands.retain(*buffer_);
  return {*buffer_, 0, byte_count};
}

}  // namespace vitreo::gpu
