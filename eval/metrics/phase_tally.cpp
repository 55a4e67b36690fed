#include "eval/metrics/phase_tally.h"

#include "core/error.h"
#include "core/text.h"
#include "data/annotations/names.h"

namespace vitreo {
namespace {

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

struct PhaseScores {
  double correct = 0;
  double in_truth = 0;
  double predicted = 0;

  double precision() const { return ratio(correct, predicted); }
  double recall() const { return ratio(correct, in_truth); }
  double f1() const { return ratio(2 * correct, in_truth + predicted); }
};

/// Every phase that is true or predicted somewhere.
std::map<std::string, PhaseScores> by_phase(const PhaseTally& tally) {
  std::map<std::string, PhaseScores> phases;
  for (const auto& [labels, frames] : tally.confusion) {
    phases[labels.first].in_truth += frames;
    if (!labels.second.empty()) phases[labels.second].predicted += frames;
    if (labels.first == labels.second) phases[labels.first].correct += frames;
  }
  return phases;
}

double mean_of(const std::map<std::string, PhaseScores>& phases, double (PhaseScores::*score)() const) {
  double sum = 0;
  for (const auto& [name, scores] : phases) sum += (scores.*score)();
  return ratio(sum, static_cast<double>(phases.size()));
}

double edit_score(const std::vector<Segment>& truth, const std::vector<Segment>& predicted) {
  std::map<std::string_view, size_t> numbers;
  const auto labels = [&](const std::vector<Segment>& segments) {
    std::vector<size_t> result;
    result.reserve(segments.size());
    for (const Segment& segment : segments)
      result.push_back(numbers.try_emplace(segment.label, numbers.size()).first->second);
    return result;
  };
  const auto longest = static_cast<double>(std::max(truth.size(), predicted.size()));
  return 1 - ratio(static_cast<double>(edit_distance(labels(truth), labels(predicted))), longest);
}

/// Each predicted segment claims the true one of its label that it overlaps best, unless another has.
double count_matches(const std::vector<Segment>& truth, const std::vector<Segment>& predicted, int overlap_percent) {
  std::vector<bool> claimed(truth.size());
  for (const Segment& guess : predicted) {
    double best_overlap = 0;
    size_t best = 0;
    auto real = std::ranges::upper_bound(truth, guess.first, {}, &Segment::end);
    for (; real != truth.end() && real->first < guess.end; ++real) {
      const double overlap = static_cast<double>(std::min(real->end, guess.end) - std::max(real->first, guess.first)) /
                             static_cast<double>(std::max(real->end, guess.end) - std::min(real->first, guess.first));
      if (real->label == guess.label && overlap > best_overlap)
        std::tie(best_overlap, best) = std::pair(overlap, real - truth.begin());
    }
    if (best_overlap >= overlap_percent / 100.0) claimed[best] = true;
  }
  return static_cast<double>(std::count(claimed.begin(), claimed.end(), true));
}

}  // namespace

PhaseTally::PhaseTally(std::span<const Segment> truth, std::span<const Segment> predicted) {
  std::vector<Segment> true_segments;
  std::vector<Segment> predicted_segments;
  while (!truth.empty() && !predicted.empty()) {
    const size_t first = std::max(truth[0].first, predicted[0].first);
    const size_t end = std::min(truth[0].end, predicted[0].end);
    const std::pair labels(compared_as(truth[0].label), compared_as(predicted[0].label));
    for (auto* left : {&truth, &predicted}) *left = left->subspan(left->front().end == end ? 1 : 0);
    if (labels.first.empty()) continue;
    confusion[labels] += static_cast<double>(end - first);
    extend(true_segments, labels.first, end - first);
    extend(predicted_segments, labels.second, end - first);
  }
  if (confusion.empty()) return;
  check_invariant(truth.empty() && predicted.empty(), "truth and prediction are equally long");
  for (auto* list : {&true_segments, &predicted_segments}) {
    std::erase_if(*list, [](const Segment& segment) { return segment.label == "background" || segment.label.empty(); });
  }
  videos = 1;
  mean_f1_sum = mean_of(by_phase(*this), &PhaseScores::f1);
  edit_sum = edit_score(true_segments, predicted_segments);
  segments = static_cast<double>(true_segments.size() + predicted_segments.size());
  for (size_t i = 0; i < matches.size(); ++i)
    matches.at(i) = count_matches(true_segments, predicted_segments, kOverlapPercents.at(i));
}

PhaseTally& PhaseTally::operator+=(const PhaseTally& other) {
  for (const auto& [labels, frames] : other.confusion) confusion[labels] += frames;
  videos += other.videos;
  edit_sum += other.edit_sum;
  mean_f1_sum += other.mean_f1_sum;
  segments += other.segments;
  for (size_t i = 0; i < matches.size(); ++i) matches.at(i) += other.matches.at(i);
  return *this;
}

Json PhaseTally::summary() const {
  const auto phases = by_phase(*this);
  PhaseScores all;
  Json each = Json::object();
  for (const auto& [name, scores] : phases) {
    all.correct += scores.correct;
    all.in_truth += scores.in_truth;
    each[name] = {{"precision", scores.precision()},
                  {"recall", scores.recall()},
                  {"f1", scores.f1()},
                  {"frames", std::llround(scores.in_truth)}};
  }
  Json block = {{"accuracy", all.recall()},
                {"mean_precision", mean_of(phases, &PhaseScores::precision)},
                {"mean_recall", mean_of(phases, &PhaseScores::recall)},
                {"mean_f1", mean_of(phases, &PhaseScores::f1)},
                {"edit", ratio(edit_sum, videos)}};
  for (size_t i = 0; i < matches.size(); ++i) {
    block[fmt::format("f1_at_{}", kOverlapPercents.at(i))] = segments > 0 ? 2 * matches.at(i) / segments : 1;
  }
  block["mean_f1_per_video"] = ratio(mean_f1_sum, videos);
  block["by_phase"] = each;
  return block;
}

}  // namespace vitreo
