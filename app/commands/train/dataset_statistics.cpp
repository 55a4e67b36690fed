#include "app/commands/train/dataset_statistics.h"

#include "core/error.h"
#include "core/parallel/threads.h"
#include "eval/metrics/baselines.h"

namespace vitreo {
namespace {

constexpr size_t kSequencesOfEachSource = 500;
constexpr size_t kMinSimulatedSequences = 100;
constexpr size_t kTextLevels = 3;

struct Need {
  const char* note;
  size_t fewest;
  size_t (*count_in)(const Sequence&);
};

template <class Timed>
size_t with_text(const std::vector<Timed>& items) {
  return std::ranges::count_if(items, [](const Timed& item) { return !item.text.empty(); });
}

size_t values_in(const Sequence& sequence, const char* column) {
  return std::ranges::count_if(sequence.labels.numbers(column), [](double value) { return !std::isnan(value); });
}

/// A contrastive loss needs two texts.
constexpr std::array<Need, 7> kNeeds = {
    {{"Stage A skips its clip level, for want of narration.", 2,
      [](const Sequence& s) { return with_text(s.narration); }},
     {"Stage A skips its keystep level, for want of keysteps.", 2,
      [](const Sequence& s) { return with_text(s.keysteps); }},
     {"Stage A skips its video level, for want of abstracts.", 2,
      [](const Sequence& s) -> size_t { return s.abstract.empty() ? 0 : 1; }},
     {"Stage B is skipped, for want of B-scans.", 1, [](const Sequence& s) -> size_t { return has_scans(s) ? 1 : 0; }},
     {"No frame has a phase, so none is learnt.", 1,
      [](const Sequence& s) -> size_t { return s.frames() - std::ranges::count(s.labels.texts("phase"), ""); }},
     {"No frame has a jaw closure, so none is learnt.", 1,
      [](const Sequence& s) { return values_in(s, "jaw_closure"); }},
     {"No frame has a distance, so none is learnt.", 1,
      [](const Sequence& s) { return values_in(s, "distance_um"); }}}};

}  // namespace

DatasetStatistics compute_dataset_statistics(const TrainingJob& job) {
  DatasetStatistics statistics;
  std::map<bool, Baselines> by_kind;
  std::array<size_t, kNeeds.size()> found{};
  std::array<size_t, kNeeds.size()> found_in_real{};
  size_t incomplete_scan_count = 0;
  const std::vector<TrainingPart> window = select_first_window(job, job.training);
  for (const auto& [part, in_window] : std::views::zip(select_sampled_sequences(job), window)) {
    const bool simulated = part.source->is_simulated();
    const size_t window_size = in_window.indices.size();
    const size_t max_count =
        simulated ? std::clamp(window_size, kMinSimulatedSequences, kSequencesOfEachSource) : SIZE_MAX;
    const size_t count = std::min(part.indices.size(), max_count);
    const auto get_info = [&](size_t i) { return part.source->get_sequence_info(part.indices[i]); };
    prefetch_ordered(0, count, get_thread_budget(), get_info, [&](size_t i, const auto& sequence) {
      if (simulated && i < window_size) statistics.pinned_sequences.push_back(sequence);
      // More sequences would not move the baselines.
      if (i < kSequencesOfEachSource) by_kind[simulated].learn(sequence->labels);
      statistics.signals.add(*sequence);
      if (get_scan_geometry(*sequence).has_any_scan() && !has_scans(*sequence)) ++incomplete_scan_count;
      for (size_t need = 0; need < kNeeds.size(); ++need) {
        const size_t here = kNeeds.at(need).count_in(*sequence);
        found.at(need) += here;
        found_in_real.at(need) += simulated ? 0 : here;
      }
    });
  }

  statistics.baselines = by_kind.rbegin()->second.fitted();
  if (by_kind.size() == 2) statistics.baselines["real"] = by_kind[false].fitted();
  for (size_t need = 0; need < kNeeds.size(); ++need) {
    if (found.at(need) < kNeeds.at(need).fewest) {
      statistics.notes.emplace_back(kNeeds.at(need).note);
    } else if (need < kTextLevels && by_kind.contains(false) && found_in_real.at(need) == 0) {
      statistics.notes.push_back(fmt::format("On real videos, {}", kNeeds.at(need).note));
    }
  }
  if (incomplete_scan_count > 0) {
    statistics.notes.push_back(
        fmt::format("The B-scans of {} videos are not used, since the model takes both oct_along and oct_across with "
                    "their row spacing.",
                    incomplete_scan_count));
  }
  return statistics;
}

}  // namespace vitreo
