#pragma once

#include <array>
#include <map>
#include <ranges>
#include <string_view>

#include "sim/gpu/buffer.h"

namespace vitreo::gpu {

/// A compute shader with values for its specialization constants 0 to 3.
struct Kernel {
  std::string_view shader;  ///< A string literal: the path under shaders/, such as "oct/b_scan.comp".
  std::array<uint32_t, 4> constants{};
  auto operator<=>(const Kernel&) const = default;
};

/// Seconds of device time by shader path, from timestamp queries.
using DeviceTimes = std::map<std::string_view, double>;

struct CommandListOptions {
  /// Whether inputs and outputs are copied between host and device memory. A CPU's shaders use host memory directly.
  bool stages_transfers = true;
  bool measures_times = false;
};

/// Records commands and runs them. One thread uses it at a time, and may reuse it after `submit_and_wait`.
///
/// Each dispatch, fill and write sees the results of all those before it, in this list or in one submitted earlier.
/// Downloads run on the device's copy engine, so they overlap the dispatches of other lists.
class CommandList {
 public:
  CommandList(const Device& device, CommandListOptions options);
  ~CommandList();
  CommandList(const CommandList&) = delete;
  CommandList& operator=(const CommandList&) = delete;

  /// A copy of `items` that shaders can read during this submission.
  template <std::ranges::contiguous_range Items>
  DeviceAddress upload(const Items& items) {
    return upload_bytes(std::as_bytes(std::span(items)));
  }

  /// Memory for shaders to write, which is copied to `destination` before `submit_and_wait` returns.
  DeviceAddress allocate_download(std::span<uint8_t> destination);

  /// Keeps `buffer` alive until the submission has finished.
  void retain(const Buffer& buffer);

  void fill_with_zeros(const BufferRange& range);
  void write(const Buffer& destination, std::span<const std::byte> bytes);

  template <class PushConstants>
  void dispatch(const Kernel& kernel, std::array<size_t, 3> group_counts, const PushConstants& push_constants) {
    static_assert(sizeof(PushConstants) <= 128);
    dispatch_with_bytes(kernel, group_counts, std::as_bytes(std::span(&push_constants, 1)));
  }

  /// Makes what the dispatches so far wrote to a range of an exportable buffer visible to the API that imported it.
  void release_to_importer(const BufferRange& range);

  /// The result is empty unless CommandListOptions::measures_times is set.
  DeviceTimes submit_and_wait();

 private:
  DeviceAddress upload_bytes(std::span<const std::byte> bytes);
  void dispatch_with_bytes(const Kernel& kernel, std::array<size_t, 3> group_counts,
                           std::span<const std::byte> push_constants);

  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace vitreo::gpu
