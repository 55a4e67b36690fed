#include "data/fingerprint/copy_detection.h"

#include "core/parallel/threads.h"

// Different operations filmed through one microscope look alike frame by frame. So two frames match only if they have
// the same fine detail and also change in the same way over the next seconds. Distances are in 8-bit levels.
namespace vitreo {
namespace {

constexpr double kMaxSampleDistance = 12;  // allows for a wrong colour matrix or range
constexpr double kMaxChromaDistance = 8;
constexpr double kMaxRelativeDetailError = 0.2;
constexpr int kMaxLaplacian = 24;  // so that the edge of the lit disc does not outweigh the vessels
constexpr double kMaxRelativeChangeError = 0.5;
constexpr double kNoiseDistance = 0.75;  // frames this close match even if nothing changes
constexpr double kMaxLagS = 8;
constexpr int kMaxBlackLuma = 20;
constexpr double kMinMatchedFraction = 0.5;
constexpr double kMinMatchedFrames = 4;
constexpr size_t kProbeCount = 8;
constexpr int64_t kMaxComparedFrames = 96;

/// The mean absolute difference of the samples from index `kFirst` on.
template <int kFirst = 0>
double compute_distance(const FrameSignature& a, const FrameSignature& b) {
  int sum = 0;
  for (int i = kFirst; i < FrameSignature::kSize; ++i) sum += std::abs(a.samples[i] - b.samples[i]);
  return static_cast<double>(sum) / (FrameSignature::kSize - kFirst);
}

bool is_black(const FrameSignature& frame) {
  return std::ranges::max(std::span(frame.samples).first(FrameSignature::kLumaSize)) <= kMaxBlackLuma;
}

bool have_same_detail(const FrameSignature& a, const FrameSignature& b) {
  constexpr int kSide = FrameSignature::kLumaSide;
  const auto compute_laplacian = [](const auto& luma, int i) {
    return std::clamp(4 * luma[i] - luma[i - 1] - luma[i + 1] - luma[i - kSide] - luma[i + kSide], -kMaxLaplacian,
                      kMaxLaplacian);
  };
  int error = 0;
  int magnitude = 0;
  for (int row = 1; row + 1 < kSide; ++row) {
    for (int i = row * kSide + 1; i + 1 < (row + 1) * kSide; ++i) {
      const int in_a = compute_laplacian(a.samples, i);
      const int in_b = compute_laplacian(b.samples, i);
      error += std::abs(in_a - in_b);
      magnitude += std::abs(in_a) + std::abs(in_b);
    }
  }
  return error <= kMaxRelativeDetailError * magnitude;
}

struct FramePair {
  const FrameSignature* a;
  const FrameSignature* b;

  bool is_similar() const {
    return compute_distance(*a, *b) <= kMaxSampleDistance &&
           compute_distance<FrameSignature::kLumaSize>(*a, *b) <= kMaxChromaDistance && have_same_detail(*a, *b);
  }

  /// Whether both videos change alike between this pair and `other`.
  bool has_same_change(const FramePair& other) const {
    int error = 0;
    for (int i = 0; i < FrameSignature::kSize; ++i)
      error += std::abs(other.a->samples[i] - a->samples[i] - other.b->samples[i] + b->samples[i]);
    const double change = std::min(compute_distance(*a, *other.a), compute_distance(*b, *other.b));
    return error < kMaxRelativeChangeError * change * FrameSignature::kSize;
  }
};

const FrameSignature* find_nearest(const FrameSignature& frame, std::span<const FrameSignature> candidates) {
  const FrameSignature* nearest = nullptr;
  double min_distance = INFINITY;
  for (const FrameSignature& candidate : candidates) {
    if (const double distance = compute_distance(frame, candidate); distance < min_distance) {
      min_distance = distance;
      nearest = &candidate;
    }
  }
  return nearest;
}

double get_duration_s(const VideoFingerprint& video) { return static_cast<double>(video.frames.size()) / video.fps; }

double get_time_s(const VideoFingerprint& video, const FrameSignature* frame) {
  return static_cast<double>(frame - video.frames.data()) / video.fps;
}

/// Two videos at one time offset. Each frame of `sparse`, which has the lower rate, is paired with one of `dense`.
class TimeAlignment {
 public:
  /// `offset_s` is the time in `dense` minus the time in `sparse`.
  TimeAlignment(const VideoFingerprint& sparse, const VideoFingerprint& dense, double offset_s)
      : sparse_(sparse.frames),
        dense_(dense.frames),
        rate_ratio_(dense.fps / sparse.fps),
        offset_(offset_s * dense.fps),
        first_(std::max<int64_t>(std::llround(std::ceil((-0.5 - offset_) / rate_ratio_)), 0)),
        count_(std::min<int64_t>(std::llround(std::ceil((std::ssize(dense_) - 0.5 - offset_) / rate_ratio_)),
                                 std::ssize(sparse_)) -
               first_),
        max_lag_(std::min<int64_t>(std::llround(kMaxLagS * sparse.fps), count_ / 2)) {}

  /// `shorter_count` is the length of the shorter video, in frames of `sparse`. Black frames do not count.
  bool matches(double shorter_count) const {
    const int64_t compared_count = std::min(count_, kMaxComparedFrames);
    double matched_count = 0;
    double informative_count = shorter_count;
    for (int64_t i = 0; i < compared_count; ++i) {
      const auto index = static_cast<int64_t>(middle_of_part(i, compared_count, count_));
      const double weight = static_cast<double>(count_) / static_cast<double>(compared_count);
      const FramePair pair = get_pair(index);
      if (is_black(*pair.a) && is_black(*pair.b)) {
        informative_count -= weight;
      } else if (pair.is_similar() && (compute_distance(*pair.a, *pair.b) <= kNoiseDistance ||
                                       pair.has_same_change(find_most_changed_pair(index)))) {
        matched_count += weight;
      }
    }
    const double min_count = std::clamp(std::floor(shorter_count), 1.0, kMinMatchedFrames);
    return matched_count >= std::max(kMinMatchedFraction * informative_count, min_count);
  }

 private:
  /// `index` counts from the start of the overlap. Resampling a video may shift it by one frame, either way.
  FramePair get_pair(int64_t index) const {
    const FrameSignature& frame = sparse_[first_ + index];
    const int64_t center = std::llround(offset_ + static_cast<double>(first_ + index) * rate_ratio_);
    const int64_t first = std::clamp<int64_t>(center - 1, 0, std::ssize(dense_) - 1);
    const int64_t last = std::clamp<int64_t>(center + 1, 0, std::ssize(dense_) - 1);
    return {&frame, find_nearest(frame, dense_.subspan(first, last - first + 1))};
  }

  /// Of three later pairs, the one that differs most from the pair at `index`. The overlap wraps around.
  FramePair find_most_changed_pair(int64_t index) const {
    std::array<int64_t, 3> candidates = {max_lag_ / 3, 2 * max_lag_ / 3, max_lag_};
    for (int64_t& candidate : candidates) candidate = (index + std::max<int64_t>(candidate, 1)) % count_;
    return get_pair(std::ranges::max(candidates, {}, [&](int64_t candidate) {
      return compute_distance(sparse_[first_ + index], sparse_[first_ + candidate]);
    }));
  }

  std::span<const FrameSignature> sparse_, dense_;
  double rate_ratio_;
  double offset_;  ///< In frames of `dense_`.
  int64_t first_, count_, max_lag_;
};

}  // namespace

bool are_copies(const VideoFingerprint& a, const VideoFingerprint& b) {
  if ((a.is_generated && b.is_generated) || a.frames.empty() || b.frames.empty()) return false;
  const bool is_a_shorter = get_duration_s(a) <= get_duration_s(b);
  const VideoFingerprint& shorter = is_a_shorter ? a : b;
  const VideoFingerprint& longer = is_a_shorter ? b : a;
  const double shorter_count = get_duration_s(shorter) * std::min(a.fps, b.fps) + 1e-9;
  for (size_t i = 0; i < kProbeCount; ++i) {
    FramePair pair{&shorter.frames[middle_of_part(i, kProbeCount, shorter.frames.size())], nullptr};
    pair.b = find_nearest(*pair.a, longer.frames);
    // If `longer` has the lower rate, it may lack the probe itself.
    if (longer.fps < shorter.fps) pair.a = find_nearest(*pair.b, shorter.frames);
    if (!pair.is_similar()) continue;
    const double offset_s = get_time_s(longer, pair.b) - get_time_s(shorter, pair.a);
    const TimeAlignment alignment = shorter.fps <= longer.fps ? TimeAlignment(shorter, longer, offset_s)
                                                              : TimeAlignment(longer, shorter, -offset_s);
    if (alignment.matches(shorter_count)) return true;
  }
  return false;
}

std::map<std::string, std::string> group_copies(std::span<const VideoFingerprint* const> fingerprints) {
  std::vector<std::vector<size_t>> earlier_copies(fingerprints.size());
  parallel_for(fingerprints.size(), [&](size_t i) {
    for (size_t j = 0; j < i; ++j) {
      if (fingerprints[i]->eye_id != fingerprints[j]->eye_id && are_copies(*fingerprints[i], *fingerprints[j]))
        earlier_copies[i].push_back(j);
    }
  });
  std::map<std::string, std::string> groups;
  const auto get_group = [&](size_t i) {
    return groups.try_emplace(fingerprints[i]->eye_id, fingerprints[i]->eye_id).first->second;
  };
  for (size_t i = 0; i < fingerprints.size(); ++i) {
    for (const size_t j : earlier_copies[i]) {
      const std::pair<std::string, std::string> merged = std::minmax({get_group(i), get_group(j)});
      for (auto& [eye_id, group] : groups) {
        if (group == merged.second) group = merged.first;
      }
    }
  }
  return groups;
}

}  // namespace vitreo
