#include "sim/gpu/export_pool.h"

#include <algorithm>
#include <bit>
#include <list>
#include <mutex>
#include <set>

#include "core/error.h"
#include "core/log.h"

namespace vitreo::gpu {

struct ExportPool::State {
  struct Entry {
    Buffer buffer;
    const MemoryImporter* importer;
    std::unique_ptr<ImportedMemory> imported;
  };

  void release(std::list<Entry>& leased) {
    leased.front().imported->record_release();
    const std::scoped_lock lock(mutex);
    idle_bytes += leased.front().buffer.get_byte_count();
    idle.splice(idle.end(), leased);
    for (; idle_bytes > max_idle_bytes; idle.pop_front()) idle_bytes -= idle.front().buffer.get_byte_count();
  }

  std::shared_ptr<const Device> device;
  size_t max_idle_bytes;
  std::mutex mutex;
  std::list<Entry> idle;  ///< The least recently released first.
  size_t idle_bytes = 0;
  std::set<const MemoryImporter*> refusing_importers;
};

ExportPool::ExportPool(const Device& device, size_t max_idle_bytes)
    : state_(std::make_shared<State>(device.shared_from_this(), max_idle_bytes)) {}

std::optional<ExportPool::Lease> ExportPool::acquire(size_t byte_count, MemoryImporter& importer) {
  constexpr size_t kMinBufferBytes = size_t{2} << 20U;
  const PhysicalDeviceInfo& device = state_->device->get_info();
  if (!device.can_export_memory || device.uuid != importer.get_device_uuid()) return std::nullopt;
  const size_t capacity = std::bit_ceil(std::max(byte_count, kMinBufferBytes));

  auto leased = std::make_shared<std::list<State::Entry>>();
  {
    const std::scoped_lock lock(state_->mutex);
    if (state_->refusing_importers.contains(&importer)) return std::nullopt;
    const auto reusable = std::ranges::find_if(state_->idle, [&](const State::Entry& entry) {
      return entry.importer == &importer && entry.buffer.get_byte_count() == capacity && entry.imported->is_idle();
    });
    if (reusable != state_->idle.end()) {
      leased->splice(leased->end(), state_->idle, reusable);
      state_->idle_bytes -= capacity;
    }
  }
  if (leased->empty()) {
    const Buffer buffer(*state_->device, capacity, Buffer::Kind::exportable);
    try {
      leased->emplace_back(buffer, &importer, buffer.export_to(importer));
    } catch (const Failure& refusal) {
      const std::scoped_lock lock(state_->mutex);
      if (state_->refusing_importers.insert(&importer).second)
        log("Frames go through host memory, because device memory cannot be shared: {}", refusal.what());
      return std::nullopt;
    }
  }
  return Lease{leased->front().buffer, {leased->front().imported->get_address(), [state = state_, leased](uint8_t*) {
                                          state->release(*leased);
                                        }}};
}

}  // namespace vitreo::gpu
