#include "sim/gpu/handles.h"

namespace vitreo::gpu {
namespace {

constexpr auto kHandleType = vk::ExternalMemoryHandleTypeFlagBits::eOpaqueFd;

void bind_suballocation(const Device::Handles& device, Buffer::Handles& buffer, Buffer::Kind kind) {
  VmaAllocationCreateInfo request{};
  request.preferredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  if (kind == Buffer::Kind::host) {
    request.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT;
    request.requiredFlags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    request.preferredFlags = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  }
  vk::MemoryRequirements requirements = buffer.buffer.getMemoryRequirements();
  requirements.alignment = std::max<size_t>(requirements.alignment, kBufferAlignment);
  VmaAllocator allocator = device.allocator.get();
  VmaAllocation allocation = nullptr;
  VmaAllocationInfo allocation_info{};
  if (vmaAllocateMemory(allocator, requirements, &request, &allocation, &allocation_info) != VK_SUCCESS) {
    throw Failure("{} cannot allocate another {} MiB; free its memory, or use smaller images or batches",
                  device.info.name, requirements.size >> 20U);
  }
  buffer.allocation = {allocation, [allocator](VmaAllocation freed) { vmaFreeMemory(allocator, freed); }};
  check_invariant(vmaBindBufferMemory(allocator, allocation, *buffer.buffer) == VK_SUCCESS, "new memory can be bound");
  buffer.mapped = static_cast<std::byte*>(allocation_info.pMappedData);
}

void bind_exportable_allocation(const Device::Handles& device, Buffer::Handles& buffer) {
  const vk::MemoryRequirements requirements = buffer.buffer.getMemoryRequirements();
  VmaAllocationCreateInfo request{};
  request.preferredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  uint32_t memory_type = 0;
  check_invariant(
      vmaFindMemoryTypeIndex(device.allocator.get(), requirements.memoryTypeBits, &request, &memory_type) == VK_SUCCESS,
      "a buffer has a memory type");
  const vk::StructureChain chain(vk::MemoryAllocateInfo(requirements.size, memory_type),
                                 vk::MemoryDedicatedAllocateInfo({}, buffer.buffer),
                                 vk::ExportMemoryAllocateInfo(kHandleType),
                                 vk::MemoryAllocateFlagsInfo(vk::MemoryAllocateFlagBits::eDeviceAddress));
  buffer.exportable_memory = device.device.allocateMemory(chain.get<vk::MemoryAllocateInfo>());
  buffer.allocation_bytes = requirements.size;
  buffer.buffer.bindMemory(buffer.exportable_memory, 0);
}

}  // namespace

Buffer::Buffer(const Device& device, size_t byte_count, Kind kind) : handles_(std::make_shared<Handles>()) {
  using Usage = vk::BufferUsageFlagBits;
  const Device::Handles& owner = device.get_handles();
  handles_->device = device.shared_from_this();
  handles_->byte_count = byte_count;
  vk::BufferCreateInfo create_info(
      {}, byte_count, Usage::eStorageBuffer | Usage::eShaderDeviceAddress | Usage::eTransferSrc | Usage::eTransferDst);
  const vk::ExternalMemoryBufferCreateInfo external(kHandleType);
  const std::array families = {owner.compute_family, owner.transfer_family};
  if (kind == Kind::exportable) {
    create_info.setPNext(&external);
  } else if (owner.compute_family != owner.transfer_family) {
    create_info.setSharingMode(vk::SharingMode::eConcurrent).setQueueFamilyIndices(families);
  }
  owner.translate_errors([&] {
    handles_->buffer = owner.device.createBuffer(create_info);
    if (kind == Kind::exportable) {
      bind_exportable_allocation(owner, *handles_);
    } else {
      bind_suballocation(owner, *handles_, kind);
    }
  });
  handles_->address = owner.device.getBufferAddress({handles_->buffer});
}

size_t Buffer::get_byte_count() const { return handles_->byte_count; }
DeviceAddress Buffer::get_address() const { return handles_->address; }
std::span<std::byte> Buffer::get_mapped_bytes() const { return {handles_->mapped, handles_->byte_count}; }

std::unique_ptr<ImportedMemory> Buffer::export_to(MemoryImporter& importer) const {
  const Device::Handles& owner = handles_->device->get_handles();
  const int file_descriptor =
      owner.translate_errors([&] { return owner.device.getMemoryFdKHR({handles_->exportable_memory, kHandleType}); });
  return importer.import_memory(file_descriptor, handles_->allocation_bytes);
}

}  // namespace vitreo::gpu
