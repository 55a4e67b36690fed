#pragma once

#include <map>
#include <set>

#include "data/sequence.h"

namespace vitreo {

/// Gives each phase one spelling throughout a dataset: Vitreo's own, the map's, or else the first that is met.
class PhaseNames {
 public:
  /// Each row of the file, if there is one, holds a name as written and the name to use, or nothing for no label.
  explicit PhaseNames(const fs::path& map_file = {});

  std::string name_for(const std::string& written);

  /// Takes up a spelling that the dataset already has.
  void adopt(const std::string& name);

  /// Names that a map was given for, and that it does not cover.
  const std::set<std::string>& unmapped() const { return unmapped_; }

  /// The phases in these videos' labels: Vitreo's five if all are among them; otherwise in the map's order, by number,
  /// or by how early they tend to begin.
  std::vector<std::string> in_order(const std::vector<std::vector<std::string>>& labels) const;

 private:
  const std::string& spelling_of(const std::string& name);

  std::map<std::string, std::string> spellings_;
  std::map<std::string, std::string> map_;
  std::vector<std::string> targets_;
  std::set<std::string> unmapped_;
};

struct FramePhases {
  std::vector<std::string> labels;  ///< Empty in gaps.
  size_t contested = 0;             ///< Frames that segments of two phases claim.
};

/// A frame takes the phase of the segment that started last among those that hold its time. Of two that start
/// together, the shorter wins. `times_s` must be sorted.
FramePhases label_times(std::vector<Keystep> segments, std::span<const double> times_s);

/// `label_times` for `frames` frames at `fps`.
FramePhases label_frames(std::vector<Keystep> segments, size_t frames, double fps);

}  // namespace vitreo
