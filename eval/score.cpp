#include "eval/score.h"

#include <mutex>
#include <ranges>

#include "core/error.h"
#include "core/parallel/threads.h"
#include "data/annotations/names.h"
#include "data/annotations/phases.h"
#include "data/importing/annotation_files.h"
#include "eval/label_alignment.h"

namespace vitreo {
namespace {

/// For each predicted video, the name of its truth.
std::map<std::string, std::string> pair_videos(const LabelReaders& truth, const LabelReaders& predictions,
                                               const fs::path& truth_path) {
  const std::string affixes =
      fmt::format("{} truth pred prediction predictions", get_file_affixes(AnnotationKind::phases));
  const auto true_names = truth | std::views::keys | std::ranges::to<std::vector>();
  NameIndex names;
  for (size_t index = 0; index < true_names.size(); ++index) {
    names.add(true_names[index], index);
    if (const std::string name = remove_affixes(true_names[index], affixes); !name.empty()) names.add(name, index);
  }
  std::map<std::string, std::string> pairs;
  std::map<std::string, std::string> predictions_by_truth;
  for (const std::string& name : predictions | std::views::keys) {
    // `predict` names a table after its video's file, and `import` makes an id of that name.
    std::string true_name = truth.contains(name) ? name : plain_name(name);
    if (!truth.contains(true_name)) {
      const auto match = names.find_file("/", name, affixes);
      if (!match) throw InputError("{}: has no truth for the predicted video {:?}", truth_path, name);
      true_name = true_names[match->video];
    }
    if (const auto [other, is_new] = predictions_by_truth.try_emplace(true_name, name); !is_new)
      throw InputError("{:?} and {:?} are both predictions for the video {:?}", other->second, name, true_name);
    pairs[name] = true_name;
  }
  return pairs;
}

void apply_phase_map(LabelTable& table, PhaseNames& phase_names) {
  if (!table.has("phase")) return;
  std::vector<std::string> phases;
  for (const Segment& segment : table.segments("phase"))
    phases.resize(segment.end, phase_names.name_for(segment.label));
  table.remove("phase");
  table.add("phase", phases);
}

/// Two sides that name their phases differently would score 0.
void check_phase_names_match(const PhaseTally& tally, const fs::path& truth, const fs::path& predictions) {
  std::set<std::string> true_names;
  std::set<std::string> predicted_names;
  for (const auto& [true_name, predicted_name] : tally.confusion | std::views::keys) {
    if (true_name != "background") true_names.insert(true_name);
    if (!predicted_name.empty() && predicted_name != "background") predicted_names.insert(predicted_name);
  }
  if (true_names.empty() || predicted_names.empty() ||
      std::ranges::find_first_of(true_names, predicted_names) != true_names.end())
    return;
  const auto has_only_ids = [](const std::set<std::string>& names) {
    return std::ranges::all_of(names, [](const std::string& name) { return parse_number(name).has_value(); });
  };
  if (has_only_ids(true_names) == has_only_ids(predicted_names) &&
      std::min(true_names.size(), predicted_names.size()) < 2)
    return;
  throw InputError(
      "{} has phases such as {::?}, and {} such as {::?}, with none in common; relate them with --phase-map", truth,
      true_names | std::views::take(3) | std::ranges::to<std::vector>(), predictions,
      predicted_names | std::views::take(3) | std::ranges::to<std::vector>());
}

}  // namespace

std::vector<Tally> score_files(const fs::path& truth, const fs::path& predictions, const ScoreOptions& options) {
  LabelReaders true_videos = find_label_files(truth, options.truth_columns);
  const LabelReaders predicted_videos = find_label_files(predictions, options.prediction_columns);
  if (!fs::is_directory(truth) && !fs::is_directory(predictions) && true_videos.size() == 1 &&
      predicted_videos.size() == 1)
    true_videos = {{predicted_videos.begin()->first, true_videos.begin()->second}};

  const auto pairs = pair_videos(true_videos, predicted_videos, truth) | std::ranges::to<std::vector>();
  const auto paired_names = pairs | std::views::values | std::ranges::to<std::set>();
  for (const std::string& name : true_videos | std::views::keys) {
    if (!options.subset && !paired_names.contains(name)) {
      throw InputError("{}: has no prediction for the video {:?}; --subset scores only the {} that it has", predictions,
                       name, pairs.size());
    }
  }
  PhaseNames phase_names(options.phase_map);
  std::mutex phase_names_mutex;
  std::vector<Tally> tallies(pairs.size());
  parallel_for(pairs.size(), [&](size_t i) {
    const auto& [name, true_name] = pairs[i];
    auto [true_table, predicted_table] =
        align_labels(true_videos.at(true_name)(), predicted_videos.at(name)(), options.fps, true_name);
    if (!options.phase_map.empty()) {
      const std::scoped_lock lock(phase_names_mutex);
      apply_phase_map(true_table, phase_names);
      apply_phase_map(predicted_table, phase_names);
    }
    tallies[i] = Tally(true_table, predicted_table, true_name);
  });
  const Tally total = total_of(tallies);
  if (total.summary().empty())
    throw InputError("{} and {} share no phase, jaw_closure or distance values to score", truth, predictions);
  check_phase_names_match(total.phase, truth, predictions);
  return tallies;
}

}  // namespace vitreo
