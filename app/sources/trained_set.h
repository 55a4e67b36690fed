#pragma once

#include <set>

#include "data/fingerprint/video_fingerprint.h"

namespace vitreo {

/// What a run, and every run that it started from, was trained or selected on.
struct TrainedSet {
  std::set<std::string> eye_ids;
  std::vector<VideoFingerprint> fingerprints;  ///< Of the sequences of stored sources; live ones have only eye ids.

  /// Whether the sequence has one of the eye ids, or is a copy of one of the videos.
  bool contains(SampleSource& source, size_t index) const;

  void add(SampleSource& source, std::span<const size_t> indices);
  void merge(const TrainedSet& other);
};

/// Among the sequences of stored sources, maps the eye id of each video that has a copy to one id that all its copies
/// share.
std::map<std::string, std::string> find_copied_videos(std::span<SampleSource* const> sources);

}  // namespace vitreo
