#pragma once

#include "app/sources/video_input.h"

namespace vitreo {

/// Writes the video beside the curves of its predictions, with the present ones and `notice` beneath.
void write_overlay(const fs::path& path, const VideoInput& video, const LabelTable& predicted,
                   const std::vector<std::string>& phases, const std::string& notice);

}  // namespace vitreo
