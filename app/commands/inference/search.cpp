#include <numeric>

#include "app/commands/inference/prediction_session.h"
#include "eval/metrics/peaks.h"
#include "eval/metrics/presence.h"

namespace vitreo {
namespace {

constexpr double kSearchClipS = 2;

void check_query(const SearchOptions& options, const RunCapabilities& capabilities) {
  if (!capabilities.has_learnt("stage_a", Signal::text))
    throw InputError("{}: was trained without text, so it cannot search", options.run);
  const std::vector<std::string> unknown_words = capabilities.find_unknown_words(options.text);
  if (unknown_words.empty()) return;
  const std::string message =
      fmt::format("{} does not know these words: {}", options.run, fmt::join(unknown_words, ", "));
  if (unknown_words.size() == split_into_words(options.text).size()) throw InputError("{}", message);
  log_line(message);
}

/// Frames that are not surgery belong to no moment.
std::vector<Moment> search_video(const Predictor& predictor, const VideoInput& video, const Embedding& text,
                                 size_t max_count) {
  std::vector<double> scores;
  std::vector<double> confidences;
  std::vector<double> edges_s;
  const double duration_s =
      video.play(VideoInput::kUsualFramesAtOnce, [&](const Batch& frames, std::span<const double> times_s) {
        for (const Embedding& frame : predictor.embed(frames).at(Modality::microscope))
          scores.push_back(std::inner_product(frame.begin(), frame.end(), text.begin(), 0.0));
        confidences.append_range(predictor.compute_domain_confidences(frames));
        edges_s.append_range(times_s);
      });
  edges_s.push_back(duration_s);
  confidences = smooth_confidences(confidences, video.fps);

  const auto is_in_domain = [](double confidence) { return confidence >= kPresenceThreshold; };
  if (std::ranges::none_of(confidences, is_in_domain)) log("{}: no frame looks like the run's surgery", video.name);
  std::vector<Moment> moments;
  for (size_t first = 0, end = 0; first < scores.size(); first = end + 1) {
    for (end = first; end < scores.size() && is_in_domain(confidences[end]);) ++end;
    const std::vector<double> segment_scores(std::from_range, std::span(scores).subspan(first, end - first));
    for (const Peak& peak : find_peaks(segment_scores, std::lround(kSearchClipS / 2 * video.fps), max_count))
      moments.push_back({video.name, edges_s[first + peak.first], edges_s[first + peak.end], peak.height});
  }
  return moments;
}

}  // namespace

std::vector<Moment> search(const SearchOptions& options) {
  if (split_into_words(options.text).empty()) throw InputError("the text to search for is empty");
  const PredictionSession session(options);
  check_query(options, session.model.get_capabilities());
  session.log_missing_presence_heads();
  const Predictor& predictor = session.model.predictor();
  const Embedding text = predictor.embed(options.text);
  std::vector<Moment> moments;
  for (const VideoInput& video : session.found.videos)
    moments.append_range(search_video(predictor, video, text, options.top));
  std::ranges::stable_sort(moments, std::greater{}, &Moment::score);
  moments.resize(std::min(moments.size(), options.top));
  return moments;
}

}  // namespace vitreo
