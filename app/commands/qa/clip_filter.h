#pragma once

#include "app/sources/sources.h"

namespace vitreo {

/// For each sequence, the keysteps in which a run finds the phase `surgical` in at least 80% of the frames, taken one a
/// second. Without a run, all of them.
std::vector<std::vector<Keystep>> surgical_clips(const DatasetSubset& dataset, const fs::path& filter_run);

}  // namespace vitreo
