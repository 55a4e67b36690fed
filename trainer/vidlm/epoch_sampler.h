#pragma once

#include "trainer/vidlm/surgvidlm.h"

namespace vitreo {

/// A video and its records.
struct QaVideo {
  const std::vector<Instruction>* instructions;
  VideoFeatureCache* features;
};

/// A clip or a whole video, with all the questions about it.
struct ClipQaGroup {
  size_t video_index;
  VideoFeatureCache* video;
  std::optional<TimeSpan> clip;
  std::vector<const Instruction*> instructions;
  std::string description;  ///< Of the whole video, by the first phase's model.
};

std::vector<ClipQaGroup> list_groups(const std::vector<QaVideo>& videos, Focus focus);

/// Those that the finder can learn from, each with one question.
std::vector<ClipQaGroup> list_finder_groups(const std::vector<QaVideo>& videos);

/// Goes through the groups in a new order each epoch. It reads no video. The groups must outlive it.
class EpochSampler {
 public:
  EpochSampler(const std::vector<ClipQaGroup>& groups, int64_t batch_size, Key key)
      : groups_(&groups), batch_size_(batch_size), key_(key) {}

  /// The indices of a step's groups; none if there are no groups.
  std::vector<int64_t> draw(int64_t step) const;
  const ClipQaGroup& get_group(int64_t index) const { return groups_->at(index); }

  /// The distinct videos of the steps from `first_step` to below `end_step`.
  std::vector<VideoFeatureCache*> list_videos(int64_t first_step, int64_t end_step) const;

 private:
  /// `count` indices from `first` on, in the concatenation of all epochs.
  std::vector<int64_t> get_indices(int64_t first, int64_t count) const;

  const std::vector<ClipQaGroup>* groups_;
  int64_t batch_size_;
  Key key_;
};

}  // namespace vitreo
