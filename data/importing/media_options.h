#pragma once

#include <map>

#include "data/sequence.h"
#include "data/video/sampling.h"

namespace vitreo {

/// The recordings that `import`, `predict` and `search` read. Empty paths, and a rate of 0, were not given.
struct MediaOptions {
  std::vector<fs::path> inputs;
  double frames_fps = 0;
  bool join = false;
  StereoLayout stereo = StereoLayout::automatic;
  std::map<Stream, fs::path> scans;
  double oct_um_per_row = kMissing;
  double oct_um_per_column = kMissing;
};

}  // namespace vitreo
