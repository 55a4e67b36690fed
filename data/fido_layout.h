#pragma once

#include "core/files.h"
#include "data/vocabulary.h"

// The files and conventions of a scenario of the FIDO challenge's first task.
namespace vitreo::fido {

constexpr double kFps = 15;
constexpr double kScanDepthUm = 4000;

/// The challenge's scorer divides distances by this to get rows of a B-scan.
constexpr double kUmPerRow = kScanDepthUm / 512;

constexpr const char* kMicroscope = "Stereo Left";
constexpr const char* kOct = "iOCT Microscope";
constexpr const char* kMasks = "Segmentation";

/// The tip's x and y in pixels, and its distance from the retina in micrometres.
constexpr const char* kTruth = "/Ground Truth/Task 1";

// An export of Vitreo's adds the following, which the challenge's code ignores.

/// In each scenario, its `eye_id`, `fps` and B-scan spacing. At the top, the same for all under `scenarios`.
constexpr const char* kMetadata = "vitreo.json";

/// In a frame's numerical file, its row of labels.
constexpr const char* kLabels = "Vitreo";

/// A scenario's subdirectory for frames, and whole scenarios, without ground truth. The challenge's code fails on
/// those.
constexpr const char* kUnlabelled = "Unlabelled";

inline fs::path get_numerical_path(const std::string& frame_id) { return fs::path("Numerical") / (frame_id + ".json"); }

/// Of the microscope, a B-scan or a B-scan's mask.
inline fs::path get_image_path(Stream stream, const std::string& frame_id) {
  if (stream == Stream::microscope) return fs::path(kMicroscope) / frame_id / "microscope.png";
  const bool is_along = stream == Stream::oct_along || stream == Stream::oct_along_mask;
  return fs::path(kOct) / "Bscan" / frame_id / (is_mask(stream) ? kMasks : "") / (is_along ? "00.png" : "01.png");
}

}  // namespace vitreo::fido
