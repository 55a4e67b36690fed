// Figures over many whole operations. Each is printed beside its target.
#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel/threads.h"
#include "eval/metrics/baselines.h"
#include "eval/metrics/tally.h"
#include "sim/surgery/episode.h"
#include "tests/support/operations.h"

namespace vitreo {
namespace {

void figure(std::string_view name, double value, double low, double high) {
  fmt::println("{:66} {:10.4g}   target {} to {}", name, value, low, high);
  EXPECT_TRUE(value >= low && value <= high) << name;
}

void note(std::string_view name, double value) { fmt::println("{:66} {:10.4g}", name, value); }

/// What `measure` makes of each of some operations.
template <class Measure>
auto over_operations(const std::vector<std::string>& sets, size_t count, const Measure& measure) {
  const Config scene = load_scene({"standard", sets});
  std::vector<decltype(measure(Episode{}))> results(count);
  parallel_for(count, [&](size_t index) { results[index] = measure(rollout(scene, 2024, index)); });
  return results;
}

double mean(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

TEST(Operations, TwoHundredKeepTheLawsAndVary) {
  struct Summary {
    Sequence sequence;
    std::string breach;
  };
  const auto operations =
      over_operations({}, 200, [](const Episode& episode) { return Summary{episode.sequence, first_breach(episode)}; });
  double breaches = 0;
  Baselines baselines;
  std::set<std::string> sentences;
  std::vector<double> heights_um;
  for (size_t i = 0; i < operations.size(); ++i) {
    const auto& [sequence, breach] = operations[i];
    EXPECT_EQ(breach, "") << sequence.id;
    breaches += breach.empty() ? 0 : 1;
    if (i >= 100) baselines.learn(sequence.labels);
    for (const Cue& cue : i < 50 ? sequence.narration : std::vector<Cue>{}) sentences.insert(cue.text);
    for (size_t frame = 0; frame < sequence.frames(); ++frame) {
      if (sequence.labels.text("phase", frame) == "membrane_peeling")
        heights_um.push_back(sequence.labels.number("distance_um", frame));
    }
  }
  const Json fitted = baselines.fitted();
  Tally time_only;
  for (size_t i = 0; i < 100; ++i) {
    time_only +=
        Tally(operations[i].sequence.labels, Baselines::time_only(fitted, operations[i].sequence.frames()), "");
  }
  const auto share = [&](auto test) {
    return static_cast<double>(std::ranges::count_if(heights_um, test)) / static_cast<double>(heights_um.size());
  };
  figure("Operations of 200 that break a law, in physics or in words", breaches, 0, 0);
  figure("Share of peeling frames under 100 um", share([](double um) { return um < 100; }), 0.1, 1);
  figure("Share of peeling frames over 1 mm", share([](double um) { return um > 1000; }), 0.1, 1);
  figure("Time-only baseline, mean F1", time_only.summary()["phase"]["mean_f1"], 0, 0.6);
  figure("Different sentences in 50 operations", static_cast<double>(sentences.size()), 500, 1e4);
  const Json phases = time_only.summary()["phase"]["by_phase"];
  for (const auto& [name, scores] : phases.items())
    note("Share of frames in " + name, scores["frames"].get<double>() / 90000);
}

TEST(Operations, ExpertsFinishAndDoLessHarm) {
  const auto outcomes = [](const std::string& skill, std::string_view who) {
    const auto each = over_operations({"surgeon.skill=" + skill}, 100, [](const Episode& episode) {
      std::vector<double> counts(names_of<EventKind>().size());
      for (const Event& event : episode.events) counts[static_cast<size_t>(event.kind)] += 1;
      counts.push_back(episode.frames.back().peeled_share[0] >= 0.9F ? 1 : 0);
      return counts;
    });
    std::vector<double> means(each[0].size());
    for (const auto& counts : each)
      std::ranges::transform(means, counts, means.begin(), [](double sum, double count) { return sum + count / 100; });
    for (size_t kind = 0; kind + 2 < means.size(); ++kind)
      note(fmt::format("{}: {} events in an operation", who, names_of<EventKind>()[kind]), means[kind]);
    return std::pair(means.back(), means[static_cast<size_t>(EventKind::retinal_touch)]);
  };
  const auto [experts_finishing, experts_touches] = outcomes("1", "Experts");
  const auto [novices_finishing, novices_touches] = outcomes("0", "Novices");
  figure("Share of experts who remove 90% of the central membrane", experts_finishing, 0.9, 1);
  note("Share of novices who do", novices_finishing);
  figure("Harmful touches, experts over novices", experts_touches / novices_touches, 0, 0.99);
}

TEST(Operations, HandsMoveAsPublished) {
  const auto motions =
      over_operations({"procedure={phases: membrane_peeling, duration_s: 20, fps: 120}", "output.streams=oct_along"},
                      40, [](const Episode& episode) { return measure_motion(episode.sequence); });
  const auto mean_of = [&](auto part) {
    std::vector<double> values;
    std::ranges::transform(motions, std::back_inserter(values), part);
    return mean(values);
  };
  figure("Tremor at 6 to 12 Hz along x (um RMS; published 20)", mean_of([](const Motion& m) { return m.tremor_um.x; }),
         17, 23);
  figure("Tremor along y (published 24)", mean_of([](const Motion& m) { return m.tremor_um.y; }), 20.4, 27.6);
  figure("Tremor along z (published 12)", mean_of([](const Motion& m) { return m.tremor_um.z; }), 10.2, 13.8);
  figure("Tip speed while peeling, without tremor (mm/s RMS)", mean_of([](const Motion& m) { return m.speed_mm_s; }), 1,
         1.4);
}

}  // namespace
}  // namespace vitreo
