#pragma once

#include <functional>

#include "data/dataset/dataset.h"

// A dataset in other tools' layouts. Each goes on where an interrupted call stopped; docs/exports.md has the layouts.
namespace vitreo {

/// Points of a simulated frame with an instrument in the eye, as x and y in the microscope image.
struct FrameKeypoints {
  std::vector<float> scan_ends_px;  ///< The first and last column of `oct_along`, and then of `oct_across`.
  std::array<float, 2> shaft_px;    ///< A point on the instrument's axis, behind its tip.
};

using KeypointProjector = std::function<FrameKeypoints(const Sequence&, size_t frame)>;

void export_fido(SampleSource& source, const KeypointProjector& project_keypoints, const fs::path& directory);

/// Writes the streams that have masks, of which there must be one.
void export_coco(Dataset& dataset, const fs::path& directory);

/// One division of the sequences, by index.
struct Fold {
  std::vector<size_t> train, test;
};

/// A vector for each of some microscope frames.
using FrameFeatures = std::function<std::vector<std::vector<float>>(const Batch&)>;

void export_mstcn(SampleSource& source, const FrameFeatures& features, const std::vector<Fold>& folds,
                  const fs::path& folder);

}  // namespace vitreo
