#pragma once

#include "app/runs/scan_coverage.h"

namespace vitreo {

struct Run;

/// Kinds of supervision that training data can hold.
VITREO_ENUM(Signal, text, phase, jaw_closure, distance, tip, scans, instrument, domain)

/// What a run has learnt, by itself or in the runs that its stages started from.
struct RunCapabilities {
  bool has_learnt(const std::string& stage, Signal signal) const;

  /// The columns of a method's predictions whose heads never saw a label.
  std::vector<std::string> list_untrained_columns(Method method) const;

  /// What users get of those estimates: untrained columns are empty, and so are cells where the presence heads abstain.
  LabelTable mask_estimates(Method method, LabelTable estimates) const;

  /// As ScanCoverage::find_window, also for a run that never saw a B-scan.
  std::expected<ScanWindow, std::string> find_scan_window(const ScanGeometry& geometry) const;

  /// The words of `text` that no training text had; none if the run does not record its words.
  std::vector<std::string> find_unknown_words(const std::string& text) const;

  std::map<std::string, std::set<std::string>> signals_by_stage;
  ScanCoverage scans;

  /// Hashed, since narration may name patients. Empty if a pretrained model reads the text.
  std::set<uint32_t> vocabulary;

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(RunCapabilities, signals_by_stage, scans, vocabulary)
};

/// What the training sequences hold.
struct TrainingSignals {
  void add(const Sequence& sequence);

  std::set<Signal> signals;
  ScanCoverage scans;
  std::set<uint32_t> vocabulary;
};

/// Of a run that trains `recipe` on `data`. It reads the runs that the recipe starts from.
RunCapabilities derive_capabilities(const Recipe& recipe, const TrainingSignals& data);

/// Those that the run records. For one from before version 0.6, they are inferred from its baselines, its notes and its
/// training scenes or datasets.
RunCapabilities get_capabilities(const Run& run);

}  // namespace vitreo
