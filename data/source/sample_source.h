#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

#include "core/gpu/external_memory.h"
#include "data/source/image_batch.h"
#include "data/split_file.h"

namespace vitreo {

struct FrameRef {
  size_t sequence = 0;
  size_t frame = 0;
};

/// Frames `first` to below `end` of one sequence.
std::vector<FrameRef> frame_range(size_t sequence, size_t first, size_t end, size_t step = 1);

/// Random access to videos with labels. The live simulator and a stored dataset both provide it, and several threads
/// may call it at once.
class SampleSource {
 public:
  SampleSource() = default;
  virtual ~SampleSource() = default;
  SampleSource(const SampleSource&) = delete;
  SampleSource& operator=(const SampleSource&) = delete;

  /// The number of sequences.
  virtual size_t size() const = 0;

  /// What the source is: `phases` (names), `mask_classes`, `simulated`, and for simulations `seed`, `settings` and
  /// `settings_given` (those that are not defaults).
  /// Sources with equal descriptions and sizes hold the same operations.
  virtual Json get_metadata() const = 0;
  bool is_simulated() const { return get_metadata().value("simulated", false); }

  /// Whether Vitreo's own simulator made it, so that every sequence has its settings and events.
  bool has_events() const { return get_metadata().contains("settings"); }

  /// A sequence's ids, without the cost of describing it.
  virtual std::string id(size_t sequence) const = 0;
  virtual std::string eye_id(size_t sequence) const = 0;

  /// The side of a split that the source itself puts a sequence on.
  virtual std::optional<Role> role(size_t /*sequence*/) const { return std::nullopt; }

  /// The device and driver that make its pictures, if they are made as they are read.
  virtual std::string renderer() { return ""; }

  /// A simulator rolls the operation out, and keeps the episode for `read` as long as the caller holds the result.
  virtual std::shared_ptr<const Sequence> get_sequence_info(size_t sequence) = 0;

  /// The frames may come from any sequences, in any order, but must agree in the shape of each stream.
  virtual Batch read(std::span<const FrameRef> frames, std::span<const Stream> streams) = 0;

  /// As `read`, but a source that renders on the importer's device leaves the pixels in its memory. Each ImageBatch
  /// gives its `memory_space`, and is complete when this returns.
  virtual Batch read_to_device(std::span<const FrameRef> frames, std::span<const Stream> streams,
                               MemoryImporter& /*importer*/) {
    return read(frames, streams);
  }

  /// Whether frames are rendered on a GPU, so that reading them again costs less than caching them.
  virtual bool renders_on_gpu() { return false; }
};

inline std::vector<size_t> every_index(const SampleSource& source) {
  return {std::from_range, std::views::iota(0UZ, source.size())};
}

}  // namespace vitreo
