#pragma once

#include <span>

#include "core/enum.h"
#include "data/video/sampling.h"
#include "data/video/stills.h"

namespace vitreo {

VITREO_ENUM(Layout, video, frames, fido)

/// One recording, as the user has it.
struct Footage {
  fs::path path;
  Layout layout = Layout::video;
  std::string name;  ///< The file's, without its extension; "folder/name" where that alone would be ambiguous.
  std::vector<fs::path> later_parts;  ///< The video files that continue `path`, in order.
  StereoLayout stereo = StereoLayout::automatic;

  /// `path`, and then `later_parts`.
  std::vector<fs::path> list_files() const;
};

struct FoundFootage {
  std::vector<Footage> footage;
  std::vector<std::string> problems;  ///< One line for each path that gave nothing.
};

/// What lies at and under `paths`, in a fixed order. Hidden files, Vitreo's own outputs and `excluded` are passed over.
FoundFootage find_footage(std::span<const fs::path> paths, std::span<const fs::path> excluded = {});

/// The microscope's pictures in a layout other than `video`. `fps` is the rate of a folder of frames.
Stills stills_of(const Footage& footage, double fps);

/// Follows from the contents alone, so every copy of a recording has the same one. Large files are sampled.
std::string eye_id_of(const Footage& footage);

}  // namespace vitreo
