#pragma once

#include "data/importing/footage.h"

namespace vitreo {

/// Makes one recording of the video files that are themselves among `inputs`, and one of those in each directory.
/// Files are ordered by name, with numbers by value, unless `inputs` gives them in another than alphabetical order.
std::vector<Footage> join_video_files(const std::vector<Footage>& found, std::span<const fs::path> inputs);

/// The leading words that all stems share: "case01" for case01_part1.mp4 and case01_part2.mp4. If there are none, it is
/// the first stem.
std::string get_common_stem(std::span<const fs::path> files);

}  // namespace vitreo
