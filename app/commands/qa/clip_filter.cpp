#include "app/commands/qa/clip_filter.h"

#include "app/runs/run.h"
#include "core/error.h"
#include "core/log.h"

namespace vitreo {
namespace {

constexpr const char* kSurgical = "surgical";
constexpr int64_t kLeastPercent = 80;
constexpr size_t kFramesPerRead = 32;

bool is_surgical(const Predictor& filter, SampleSource& source, size_t index, const Keystep& clip) {
  const auto sequence = source.get_sequence_info(index);
  const auto watcher = filter.watch({{Method::microscope}, 1});
  std::vector<double> times_s(static_cast<size_t>(std::max(std::round(clip.end_s - clip.start_s), 1.0)));
  std::vector<FrameRef> frames;
  for (size_t i = 0; i < times_s.size(); ++i) {
    times_s[i] =
        std::lerp(clip.start_s, clip.end_s, (static_cast<double>(i) + 0.5) / static_cast<double>(times_s.size()));
    frames.push_back({index, std::min(static_cast<size_t>(times_s[i] * sequence->fps), sequence->frames() - 1)});
    if (frames.size() == kFramesPerRead || i + 1 == times_s.size())
      watcher->add(source.read(std::exchange(frames, {}), std::array{Stream::microscope}));
  }
  const auto phases = watcher->finish(times_s).at(Method::microscope).texts("phase");
  return 100 * std::ranges::count(phases, kSurgical, lower) >= kLeastPercent * std::ssize(phases);
}

}  // namespace

std::vector<std::vector<Keystep>> surgical_clips(const DatasetSubset& dataset, const fs::path& filter_run) {
  std::vector<std::vector<Keystep>> clips;
  clips.reserve(dataset.indices.size());
  for (const size_t index : dataset.indices) clips.push_back(dataset.source->get_sequence_info(index)->keysteps);
  if (filter_run.empty()) return clips;

  Run run = Run::read(filter_run);
  run.adjust({}, {});
  if (!std::ranges::contains(run.phases, kSurgical, lower))
    throw InputError("--filter: {} has no phase named {}, only {}", filter_run, kSurgical, fmt::join(run.phases, ", "));
  const Predictor filter(run.recipe, run.phases, run.weights());
  Progress progress("Filtering", clips.size(), "videos");
  for (size_t i = 0; i < clips.size(); ++i) {
    std::erase_if(clips[i], [&](const Keystep& clip) {
      if (is_surgical(filter, *dataset.source, dataset.indices[i], clip)) return false;
      log("{}: {} to {} is not surgical, and is left out", dataset.source->id(dataset.indices[i]),
          spell_time(clip.start_s), spell_time(clip.end_s));
      return true;
    });
    progress.advance();
  }
  return clips;
}

}  // namespace vitreo
