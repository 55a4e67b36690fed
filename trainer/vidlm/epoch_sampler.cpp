#include "trainer/vidlm/epoch_sampler.h"

#include <numeric>

namespace vitreo {

std::vector<ClipQaGroup> list_groups(const std::vector<QaVideo>& videos, Focus focus) {
  std::vector<ClipQaGroup> groups;
  for (size_t index = 0; index < videos.size(); ++index) {
    std::map<std::optional<TimeSpan>, std::vector<const Instruction*>> by_clip;
    for (const Instruction& instruction : *videos[index].instructions) {
      if (instruction.clip.has_value() == (focus == Focus::clip)) by_clip[instruction.clip].push_back(&instruction);
    }
    for (const auto& [clip, instructions] : by_clip)
      groups.push_back({index, videos[index].features, clip, instructions});
  }
  return groups;
}

std::vector<ClipQaGroup> list_finder_groups(const std::vector<QaVideo>& videos) {
  std::vector<ClipQaGroup> groups;
  for (size_t index = 0; index < videos.size(); ++index) {
    for (const Instruction& instruction : *videos[index].instructions) {
      if (Finder::learns_from(instruction))
        groups.push_back({index, videos[index].features, instruction.clip, {&instruction}});
    }
  }
  return groups;
}

std::vector<int64_t> EpochSampler::get_indices(int64_t first, int64_t count) const {
  const int64_t group_count = std::ssize(*groups_);
  std::vector<int64_t> indices;
  std::vector<int64_t> order;
  for (int64_t i = first; i < first + count; ++i) {
    if (order.empty() || i % group_count == 0) {
      order.resize(group_count);
      std::iota(order.begin(), order.end(), 0);
      Random random(key_.child("epoch", i / group_count));
      for (size_t size = order.size(); size > 1; --size) std::swap(order[size - 1], order[random.index(size)]);
    }
    indices.push_back(order[i % group_count]);
  }
  return indices;
}

std::vector<int64_t> EpochSampler::draw(int64_t step) const {
  return get_indices(step * batch_size_, std::min(batch_size_, std::ssize(*groups_)));
}

std::vector<VideoFeatureCache*> EpochSampler::list_videos(int64_t first_step, int64_t end_step) const {
  // Two epochs' worth of indices include one whole epoch.
  const int64_t count = std::min((end_step - first_step) * batch_size_, 2 * std::ssize(*groups_));
  std::map<size_t, VideoFeatureCache*> videos;
  for (const int64_t index : get_indices(first_step * batch_size_, count))
    videos[get_group(index).video_index] = get_group(index).video;
  return {std::from_range, std::views::values(videos)};
}

}  // namespace vitreo
