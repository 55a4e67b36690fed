#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>

#include "data/sequence.h"

namespace vitreo {

enum class MemorySpace : uint8_t { host, device };

/// One stream of a batch, contiguous as [frame, row, column, channel].
struct ImageBatch {
  ImageBatch() = default;

  /// Allocates uninitialized host memory.
  ImageBatch(ImageShape shape, size_t count)
      : shape(shape), count(count), data(std::make_shared_for_overwrite<uint8_t[]>(shape.bytes() * count)) {}

  std::span<uint8_t> frame(size_t index) const { return {data.get() + index * shape.bytes(), shape.bytes()}; }

  ImageShape shape;
  size_t count = 0;

  /// In MemorySpace::device, an address of the MemoryImporter's API, which the host cannot dereference. The renderer
  /// reuses that memory once the last owner is gone and `ImportedMemory::is_idle` is true.
  std::shared_ptr<uint8_t[]> data;
  MemorySpace memory_space = MemorySpace::host;
};

using Batch = std::map<Stream, ImageBatch>;

/// Allocates `count` frames of `stream`, unless the batch has that stream. If its shape differs, throws InputError.
void add_to_batch(Batch& batch, Stream stream, ImageShape shape, size_t count);

}  // namespace vitreo
