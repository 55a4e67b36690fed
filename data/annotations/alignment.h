#pragma once

#include <functional>

#include "data/annotations/annotation_track.h"
#include "data/sequence.h"

namespace vitreo {

/// What annotations are laid against.
struct VideoClock {
  double duration_s = 0;                               ///< Infinite if it is unknown.
  double fps = 0;                                      ///< The video's own.
  std::function<std::vector<double>()> frame_times_s;  ///< Of its own frames; may be empty if they are even.
  double label_fps = 0;                                ///< The rate of frame numbers, where the user has stated one.
  std::function<std::string()> get_start_timecode;     ///< From the video's metadata; may be empty.
};

struct Aligned {
  std::vector<Keystep> spans;  ///< By their starts, and within the video. They may overlap.
  std::string reading;         ///< How the times were understood, for the user to check.
  size_t dropped_count = 0;    ///< Cues that start after the end of the video.
};

/// Whether `track`, sorted by its starts, has a row for each sampled frame rather than for each segment.
bool is_per_frame(const AnnotationTrack& track);

/// Turns times as written into seconds. Times that do not fit the video, or that may mean two things, are an
/// InputError.
Aligned align(AnnotationTrack table, const VideoClock& clock);

}  // namespace vitreo
