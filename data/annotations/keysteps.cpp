#include "data/annotations/keysteps.h"

#include <cmath>

#include "core/text.h"

namespace vitreo {
namespace {

/// Text encoders read about this much; a cue that would pass it is left out whole.
constexpr size_t kLongestTextBytes = 300;
constexpr double kPauseS = 4;
constexpr double kLongestPassageS = 30;

void append(std::string& text, const std::string& sentence) { text += (text.empty() ? "" : " ") + sentence; }

std::vector<Keystep> passages_of(const std::vector<Cue>& narration) {
  std::vector<Keystep> passages;
  for (const Cue& cue : narration) {
    if (passages.empty() || cue.start_s > passages.back().end_s + kPauseS ||
        cue.end_s > passages.back().start_s + kLongestPassageS) {
      passages.push_back({cue.start_s, cue.end_s});
    }
    passages.back().end_s = std::max(passages.back().end_s, cue.end_s);
  }
  return passages;
}

}  // namespace

std::string phase_in_words(const std::string& phase) {
  return is_whole_number(phase) ? "phase " + phase : with_spaces(phase);
}

std::vector<Keystep> draft_keysteps(const std::vector<std::string>& frame_phases, double fps,
                                    const std::vector<Cue>& narration) {
  // Rounded down, so that a keystep still starts with its first frame.
  const auto time_of = [&](size_t frame) { return std::floor(1000 * static_cast<double>(frame) / fps + 1e-6) / 1000; };
  std::vector<Keystep> steps;
  for (size_t frame = 0; frame < frame_phases.size(); ++frame) {
    const std::string& phase = frame_phases[frame];
    if (phase.empty()) continue;
    if (frame == 0 || phase != frame_phases[frame - 1]) steps.push_back({time_of(frame), 0, phase});
    steps.back().end_s = time_of(frame + 1);
  }
  if (steps.empty()) steps = passages_of(narration);
  for (Keystep& step : steps) {
    for (const Cue& cue : narration) {
      if (!step.holds(cue)) continue;
      if (!step.text.empty() && step.text.size() + cue.text.size() > kLongestTextBytes) break;
      append(step.text, cue.text);
    }
    if (!step.phase.empty()) step.text = phase_in_words(step.phase) + (step.text.empty() ? "" : ": ") + step.text;
  }
  return steps;
}

}  // namespace vitreo
