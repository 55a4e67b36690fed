#pragma once

extern "C" {
#include <libavformat/avformat.h>
}

#include <string_view>

namespace vitreo {

/// The main track of `type`, or null. `language` is a code such as "de" or "ger", and may be empty.
AVStream* select_track(const AVFormatContext& container, AVMediaType type, std::string_view language);

}  // namespace vitreo
