#pragma once

#include "data/subtitles.h"

namespace vitreo {

/// The captions of a text subtitle track in `video`, on the player's clock; none if it has no such track. Of several,
/// the one in `language` is preferred, and then the default one.
std::vector<Caption> read_subtitle_track(const fs::path& video, std::string_view language);

}  // namespace vitreo
