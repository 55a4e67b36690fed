#pragma once

#include "trainer/data/sequence_sampler.h"

namespace vitreo {

VITREO_ENUM(Level, clip, keystep, video)

/// Passages of video, each with the text that describes it and the lesser texts that fall in or near it.
struct VideoTextBatch {
  Level level;
  std::vector<FrameSample> frames;  ///< Equally many for each passage, in order.
  std::vector<std::string> parents;
  std::vector<std::string> children;
  std::vector<int64_t> owners;  ///< The parent of each child.
};

/// Draws a level, then passages of it. A level at which the window has too little text gives way to another; nothing
/// means that all three have.
std::optional<VideoTextBatch> draw_passages(SequenceSampler& sampler, double progress, const StageASettings& stage,
                                            Key key);

}  // namespace vitreo
