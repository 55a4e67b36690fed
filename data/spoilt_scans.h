#pragma once

#include "data/source/sample_source.h"

namespace vitreo {

VITREO_ENUM(Spoiling, blank, noise, shuffled)

/// The same source with black B-scans, with noise in their place, or with those of another frame of the same video.
std::shared_ptr<SampleSource> with_spoilt_scans(std::shared_ptr<SampleSource> source, Spoiling spoiling);

}  // namespace vitreo
