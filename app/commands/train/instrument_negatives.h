#pragma once

#include "app/sources/sources.h"
#include "trainer/trainer.h"

namespace vitreo {

/// Simulated operations with the working instrument taken out, and surveys, on eyes of their own. They come from the
/// scene of the job's first simulated source, or else from `data.scene`.
DatasetSubset open_instrument_negatives(const TrainingJob& job);

}  // namespace vitreo
