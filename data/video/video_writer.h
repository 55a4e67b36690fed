#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/files.h"

namespace vitreo {

/// Writes RGB frames to an H.264 MP4 that ordinary players and browsers open. Width and height must be even.
class VideoWriter {
 public:
  VideoWriter(const fs::path& path, int width, int height, double fps);
  ~VideoWriter();
  VideoWriter(const VideoWriter&) = delete;
  VideoWriter& operator=(const VideoWriter&) = delete;

  void add(std::span<const uint8_t> rgb);

  /// The file is not playable until this returns.
  void finish();

 private:
  struct Encoder;
  std::unique_ptr<Encoder> encoder_;
};

}  // namespace vitreo
