#include "trainer/tasks/video_text_batch.h"

#include <torch/torch.h>

namespace vitreo {
namespace {

/// PeskaVLP trains its levels in every first, third and fifth epoch. Here each step draws one at those odds.
constexpr std::array kLevelOdds = {1.0, 1.0 / 3, 1.0 / 5};
constexpr double kNearbyS = 1.5;

struct Passage {
  double start_s;
  double end_s;
  std::string text;
  std::vector<std::string> children;
};

template <class Timed>
std::vector<std::string> texts_between(const std::vector<Timed>& items, double start_s, double end_s) {
  std::vector<std::string> texts;
  for (const Timed& item : items) {
    if (item.start_s < end_s && item.end_s > start_s && !item.text.empty()) texts.push_back(item.text);
  }
  return texts;
}

Passage pick_passage(const TrainingSequence& sequence, Level level, Random& random) {
  const double length_s = static_cast<double>(sequence.get_frame_count()) / sequence.fps;
  const Sequence& video = *sequence.info;
  if (level == Level::clip && !video.narration.empty()) {
    const Cue& cue = random.pick(video.narration);
    return {cue.start_s, cue.end_s, cue.text,
            texts_between(video.narration, cue.start_s - kNearbyS, cue.end_s + kNearbyS)};
  }
  if (level == Level::keystep && !video.keysteps.empty()) {
    std::vector<double> lengths_s(video.keysteps.size());
    std::ranges::transform(video.keysteps, lengths_s.begin(),
                           [](const Keystep& step) { return step.end_s - step.start_s; });
    const Keystep& step = video.keysteps[random.weighted(lengths_s)];
    return {step.start_s, step.end_s, step.text, texts_between(video.narration, step.start_s, step.end_s)};
  }
  if (level == Level::video) return {0, length_s, video.abstract, texts_between(video.keysteps, 0, length_s)};
  return {};
}

VideoTextBatch draw_at_level(SequenceSampler& sampler, double progress, Level level, const StageASettings& stage,
                             Random& random) {
  const int frames_each =
      std::array{stage.clip_frames, stage.keystep_frames, stage.video_frames}.at(static_cast<size_t>(level));
  const int passage_count = std::max(stage.batch / frames_each, 2);
  VideoTextBatch drawn{level};
  std::set<std::pair<SequenceSampler::Ref, double>> taken;
  // Videos without text at this level are passed over, but not for ever.
  for (int tries = 0; std::ssize(drawn.parents) < passage_count && tries < 20 * passage_count; ++tries) {
    const SequenceSampler::Ref ref = sampler.draw(progress, random);
    const auto sequence = sampler.get_sequence(ref);
    Passage passage = pick_passage(*sequence, level, random);
    if (passage.text.empty()) continue;
    const auto frame_at = [&](double fraction) {
      const double time_s = std::lerp(passage.start_s, passage.end_s, fraction);
      return std::clamp<int64_t>(std::llround(time_s * sequence->fps), 0, sequence->get_frame_count() - 1);
    };
    const bool shows_jaws = !std::isnan(sequence->get_target(frame_at(0.5), kJawClosure));
    if (sequence->info->labels.has("jaw_closure") && !shows_jaws && !random.chance(1 / stage.jaw_emphasis)) continue;
    // A passage that came twice would be its own negative.
    if (!taken.emplace(ref, passage.start_s).second) continue;
    for (int i = 0; i < frames_each; ++i)
      drawn.frames.push_back({sequence, frame_at((i + static_cast<double>(random.uniform())) / frames_each)});
    if (passage.children.empty()) passage.children = {passage.text};
    drawn.owners.insert(drawn.owners.end(), passage.children.size(), std::ssize(drawn.parents));
    drawn.children.append_range(passage.children);
    drawn.parents.push_back(passage.text);
  }
  return drawn;
}

}  // namespace

std::optional<VideoTextBatch> draw_passages(SequenceSampler& sampler, double progress, const StageASettings& stage,
                                            Key key) {
  Random random(key);
  const size_t first = random.weighted(kLevelOdds);
  for (size_t i = 0; i < kLevelOdds.size(); ++i) {
    VideoTextBatch drawn =
        draw_at_level(sampler, progress, static_cast<Level>((first + i) % kLevelOdds.size()), stage, random);
    if (drawn.parents.size() >= 2) return drawn;
  }
  return std::nullopt;
}

}  // namespace vitreo
