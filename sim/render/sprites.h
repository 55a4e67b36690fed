#pragma once

#include "shaders/shared/microscope_job.h"
#include "sim/surgery/snapshot.h"

namespace vitreo {

/// Dye, blood, burns, floaters, vitreous and bubbles, as one view sees them.
std::vector<Sprite> make_sprites(const SimulationModel& model, const Snapshot& snapshot, const View& view);

}  // namespace vitreo
