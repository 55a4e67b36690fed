#pragma once

#include "sim/surgery/episode.h"

namespace vitreo {

/// Fills in the narration, the keysteps and the abstract from what the episode's frames and events show.
void tell_story(Episode& episode);

}  // namespace vitreo
