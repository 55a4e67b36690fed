#pragma once

#include "app/runs/run.h"

namespace vitreo {

/// What the top of a report says about a run.
Json facts_of(const Run& run);

/// The headline figures of metrics.json, as lines of text.
std::string summarise_metrics(const Json& metrics);

}  // namespace vitreo
