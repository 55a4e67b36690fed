#pragma once

#include "data/fingerprint/video_fingerprint.h"

namespace vitreo {

/// Whether at least half of the shorter video is also in the longer one, at one time offset. Codec, quality, size and
/// frame rate may differ. Two generated videos are never copies, since their eye ids say whether they show one eye.
bool are_copies(const VideoFingerprint& a, const VideoFingerprint& b);

/// Maps the eye id of each video that has a copy under another eye id to the smallest eye id among all its copies.
std::map<std::string, std::string> group_copies(std::span<const VideoFingerprint* const> fingerprints);

}  // namespace vitreo
