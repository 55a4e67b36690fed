#pragma once

#include "data/sequence.h"
#include "sim/surgery/snapshot.h"

namespace vitreo {

/// The rows of labels.csv, computed from the state of the scene and never from pixels.
LabelTable label_frames(const SimulationModel& model, const std::vector<Snapshot>& frames, size_t first_frame = 0);

/// Positions in files have the axes of the eye frame, but their origin on Bruch's membrane at the fovea.
inline vec3 from_fovea_mm(const Eye& eye, vec3 point_mm) { return point_mm - eye.point_at(vec2(0), 0); }

}  // namespace vitreo
