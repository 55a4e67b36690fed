#pragma once

#include "core/settings/config.h"
#include "data/source/sample_source.h"

namespace vitreo {

/// The live simulator: sequence i is operation i of a scene and a seed, performed and rendered when asked for.
class Simulator : public SampleSource {
 public:
  enum class DeviceInitMode : uint8_t { now, when_needed };

  /// See `remove_instrument`.
  enum class InstrumentMode : uint8_t { shown, removed };

  /// Reads the files that the scene names, and usually opens the Vulkan device, so that a fault shows before any work.
  Simulator(Config scene, uint64_t seed, size_t sequences, DeviceInitMode init_mode = DeviceInitMode::now,
            InstrumentMode instrument_mode = InstrumentMode::shown);
  ~Simulator() override;

  size_t size() const override { return sequences_; }
  Json get_metadata() const override;
  std::string id(size_t sequence) const override;
  std::string eye_id(size_t sequence) const override;
  std::string renderer() override;
  std::shared_ptr<const Sequence> get_sequence_info(size_t sequence) override;

  /// Renders any stream, whether or not the scene lists it for storing.
  Batch read(std::span<const FrameRef> frames, std::span<const Stream> streams) override;
  Batch read_to_device(std::span<const FrameRef> frames, std::span<const Stream> streams,
                       MemoryImporter& importer) override;
  bool renders_on_gpu() override;

  /// Keeps at least this many of the most recently used episodes, within a limit of about 120,000 frames.
  void reserve_episodes(size_t count);

  /// An episode that was evicted and rolled out again counts again.
  size_t get_rollout_count() const;

  /// By default, the first simulator of a process to render logs the name of the Vulkan device.
  static void disable_device_log();

  /// These two do not perform the operation.
  size_t frames(size_t sequence) const;
  Json settings(size_t sequence) const;

  /// The frames in all sequences, without performing them; extrapolated beyond a thousand sequences.
  size_t expected_frames() const;

 private:
  struct Impl;
  Config scene_;
  uint64_t seed_;
  size_t sequences_;
  std::unique_ptr<Impl> impl_;
};

}  // namespace vitreo
