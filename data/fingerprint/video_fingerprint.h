#pragma once

#include <array>

#include "data/source/sample_source.h"

namespace vitreo {

/// One frame, downsampled to 16x16 luma samples followed by 4x4 pairs of chroma samples.
struct FrameSignature {
  static constexpr int kLumaSide = 16;
  static constexpr int kChromaSide = 4;
  static constexpr int kLumaSize = kLumaSide * kLumaSide;
  static constexpr int kSize = kLumaSize + 2 * kChromaSide * kChromaSide;

  std::array<uint8_t, kSize> samples;
  bool operator==(const FrameSignature&) const = default;
};

/// Identifies a video by its decoded microscope frames, whatever its container, codec and size.
struct VideoFingerprint {
  std::string eye_id;
  bool is_generated = false;  ///< Made by Vitreo's simulator, whose eye ids are exact.
  double fps = 0;             ///< Of `frames`: the sequence's rate, subsampled to about 5.
  std::vector<FrameSignature> frames;
  bool operator==(const VideoFingerprint&) const = default;
};

/// Decodes the sequence's frames. Without a microscope stream, `frames` is empty.
VideoFingerprint compute_fingerprint(SampleSource& source, size_t index);

/// As `compute_fingerprint`, for a stored source. Each result is cached by the source's contents for the life of the
/// process, and so is the reference.
const VideoFingerprint& get_fingerprint(SampleSource& source, size_t index);

std::string serialize_fingerprints(std::span<const VideoFingerprint> fingerprints);

/// Malformed `bytes` are an InputError that starts with `path`.
std::vector<VideoFingerprint> parse_fingerprints(std::string_view bytes, const fs::path& path);

}  // namespace vitreo
