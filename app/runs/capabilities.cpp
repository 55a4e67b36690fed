#include "app/runs/capabilities.h"

#include "app/runs/run.h"
#include "eval/metrics/presence.h"

namespace vitreo {
namespace {

uint32_t hash_word(std::string_view word) { return Key().child(word).bits32(); }

/// The signals that each stage's losses use, if the data holds them.
std::map<std::string, std::vector<Signal>> list_used_signals(const Recipe& recipe, const std::set<Signal>& available) {
  using enum Signal;
  std::map<std::string, std::vector<Signal>> used;
  const auto use = [&](const char* stage, bool is_enabled, std::initializer_list<Signal> signals) {
    if (is_enabled) used[stage].append_range(signals);
  };
  // Stage A draws its frames by their texts.
  const bool runs_stage_a = recipe.stage_a.steps > 0 && available.contains(text);
  use("stage_a", runs_stage_a && recipe.stage_a.text > 0, {text});
  use("stage_a", runs_stage_a && recipe.stage_a.supervision > 0, {jaw_closure, distance, tip});
  const bool runs_stage_b = recipe.stage_b.steps > 0 && available.contains(scans);
  use("stage_b", runs_stage_b, {scans});
  use("stage_b", runs_stage_b && recipe.stage_b.supervision > 0, {distance});
  const bool runs_stage_c = recipe.stage_c.steps > 0;
  use("stage_c", runs_stage_c, {phase});
  use("stage_c", runs_stage_c && recipe.stage_c.regression > 0, {jaw_closure, distance});
  use("stage_c", runs_stage_c && recipe.stage_c.oct_dropout < 1, {scans});
  use("presence", recipe.presence.steps > 0, {instrument, domain});
  return used;
}

/// A parent that is no longer there is taken to have learnt everything from labels, but no presence.
RunCapabilities read_parent_capabilities(const fs::path& directory) {
  if (Run::is_whole(directory)) return get_capabilities(Run::read(directory));
  RunCapabilities capabilities;
  for (const char* stage : {"stage_a", "stage_b", "stage_c"})
    capabilities.signals_by_stage[stage].insert_range(names_of<Signal>());
  return capabilities;
}

}  // namespace

bool RunCapabilities::has_learnt(const std::string& stage, Signal signal) const {
  const auto found = signals_by_stage.find(stage);
  return found != signals_by_stage.end() && found->second.contains(name_of(signal));
}

std::vector<std::string> RunCapabilities::list_untrained_columns(Method method) const {
  using enum Signal;
  std::vector<std::string> columns;
  const auto require = [&](bool is_trained, std::initializer_list<const char*> names) {
    if (!is_trained) columns.append_range(names);
  };
  require(method == Method::zero_shot ? has_learnt("stage_a", text) : has_learnt("stage_c", phase),
          {"phase", "phase_confidence"});
  require(has_learnt("stage_c", jaw_closure) || (uses_microscope(method) && has_learnt("stage_a", jaw_closure)),
          {"jaw_closure"});
  require(has_learnt("stage_c", distance) || has_learnt(uses_scans(method) ? "stage_b" : "stage_a", distance),
          {"distance_um", "distance_low_um", "distance_high_um"});
  require(has_learnt("stage_a", tip), {"tip_x_px", "tip_y_px", "tip_confidence"});
  require(has_learnt("presence", instrument), {"instrument_confidence", "forceps_confidence"});
  require(has_learnt("presence", domain), {"in_domain_confidence"});
  return columns;
}

LabelTable RunCapabilities::mask_estimates(Method method, LabelTable estimates) const {
  for (const std::string& column : list_untrained_columns(method)) estimates.blank(column);
  return apply_abstention(estimates);
}

std::expected<ScanWindow, std::string> RunCapabilities::find_scan_window(const ScanGeometry& geometry) const {
  const auto stage_c = signals_by_stage.find("stage_c");
  const bool has_trained_stage_c = stage_c != signals_by_stage.end() && !stage_c->second.empty();
  if (!has_learnt(has_trained_stage_c ? "stage_c" : "stage_b", Signal::scans))
    return std::unexpected("the run was trained without B-scans");
  return scans.find_window(geometry);
}

std::vector<std::string> RunCapabilities::find_unknown_words(const std::string& text) const {
  std::vector<std::string> words = split_into_words(text);
  std::erase_if(words,
                [&](const std::string& word) { return vocabulary.empty() || vocabulary.contains(hash_word(word)); });
  return words;
}

void TrainingSignals::add(const Sequence& sequence) {
  const auto add_signal = [&](Signal signal, bool is_present) {
    if (is_present) signals.insert(signal);
  };
  const auto add_text = [&](const std::string& text) {
    add_signal(Signal::text, !text.empty());
    for (const std::string& word : split_into_words(text)) vocabulary.insert(hash_word(word));
  };
  add_text(sequence.abstract);
  for (const Cue& cue : sequence.narration) add_text(cue.text);
  for (const Keystep& keystep : sequence.keysteps) add_text(keystep.text);

  const LabelTable& labels = sequence.labels;
  for (const auto& [signal, column] : {std::pair(Signal::jaw_closure, "jaw_closure"),
                                       std::pair(Signal::distance, "distance_um"), std::pair(Signal::tip, "tip_x_px")})
    add_signal(signal, std::ranges::any_of(labels.numbers(column), [](double value) { return !std::isnan(value); }));
  add_signal(Signal::phase, std::ranges::any_of(labels.segments("phase"),
                                                [](const Segment& segment) { return !segment.label.empty(); }));
  add_signal(Signal::instrument, std::ranges::contains(get_presence_labels(labels).instrument, 1.0));
  add_signal(Signal::scans, has_scans(sequence));
  signals.insert(Signal::domain);
  scans.add(get_scan_geometry(sequence));
}

RunCapabilities derive_capabilities(const Recipe& recipe, const TrainingSignals& data) {
  RunCapabilities capabilities;
  for (const auto& [stage, signals] : list_used_signals(recipe, data.signals)) {
    for (const Signal signal : signals) {
      if (data.signals.contains(signal)) capabilities.signals_by_stage[stage].insert(name_of(signal));
    }
  }
  const bool trains_scan_encoder = capabilities.has_learnt("stage_b", Signal::scans);
  capabilities.scans = data.scans;
  capabilities.scans.accepts_any_size = trains_scan_encoder && recipe.stage_b.resampled_share > 0;
  if (capabilities.has_learnt("stage_a", Signal::text) && recipe.model.text_weights.empty())
    capabilities.vocabulary = data.vocabulary;

  for (const auto& [stage, directory] : {std::pair<std::string, std::string>("stage_a", recipe.stage_a.from),
                                         {"presence", recipe.stage_a.from},
                                         {"stage_b", recipe.stage_b.from},
                                         {"stage_c", recipe.stage_c.from}}) {
    if (directory.empty()) continue;
    RunCapabilities parent = read_parent_capabilities(directory);
    if (stage == "stage_a" && parent.has_learnt(stage, Signal::text)) {
      // If the parent does not record its words, any word may be known.
      if (parent.vocabulary.empty()) capabilities.vocabulary.clear();
      capabilities.vocabulary.merge(parent.vocabulary);
    }
    if (stage == "stage_b" && !trains_scan_encoder && !parent.scans.sizes.empty()) capabilities.scans = parent.scans;
    capabilities.signals_by_stage[stage].merge(parent.signals_by_stage[stage]);
  }
  return capabilities;
}

}  // namespace vitreo
