#pragma once

#include "eval/label_files.h"

namespace vitreo {

/// Gives the truth and the prediction of the video `name` a row for each frame. Segments are sampled at the other
/// side's frames, and a prediction loses the frames that upsampling added past the end. `fps` is the rate of frame
/// numbers, or 0; where it is needed and 0, this is an InputError.
std::pair<LabelTable, LabelTable> align_labels(VideoLabels truth, VideoLabels predicted, double fps,
                                               const std::string& name);

}  // namespace vitreo
