// Runs from before version 0.6 do not record their capabilities.
#include "app/runs/capabilities.h"
#include "app/runs/held_out.h"
#include "core/error.h"
#include "sim/scene.h"

namespace vitreo {
namespace {

constexpr size_t kSampledGeometryCount = 100;

void add_scene_geometries(const Json& scene_settings, ScanCoverage& coverage) {
  for (size_t index = 0; index < kSampledGeometryCount; ++index) {
    const OctSettings oct = draw_scene(scene_settings.get<Config>(), sequence_key(0, index)).oct;
    const ImageShape shape{oct.size.width, oct.size.height};
    coverage.add({{{Stream::oct_along, shape}, {Stream::oct_across, shape}},
                  1000.0 * oct.depth_mm / shape.height,
                  1000.0 * oct.width_mm / shape.width});
  }
}

void add_dataset_geometries(SampleSource& dataset, ScanCoverage& coverage) {
  const size_t count = std::min(dataset.size(), kSampledGeometryCount);
  for (size_t i = 0; i < count; ++i)
    coverage.add(get_scan_geometry(*dataset.get_sequence_info(middle_of_part(i, count, dataset.size()))));
}

/// The size of the model's input, and those of the scenes that the run or its job record holds, and the datasets that
/// can still be found.
ScanCoverage infer_scan_coverage(const Run& run) {
  ScanCoverage coverage;
  coverage.sizes.insert({run.recipe.input.scan_px.width, run.recipe.input.scan_px.height});
  for (const Json& origin : run.held_out) {
    if (origin.contains("scene")) {
      add_scene_geometries(origin["scene"], coverage);
      continue;
    }
    try {
      add_dataset_geometries(*open_held_out(run, origin).source, coverage);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): other sizes are then reported as unknown
    }
  }
  const fs::path job_path = run.folder / ".vitreo-job.json";
  const Json inputs = fs::exists(job_path) ? read_json(job_path).value("data", Json::array()) : Json::array();
  const Json::json_pointer scene_pointer("/about/settings_given");
  for (const Json& input : inputs) {
    if (input.contains(scene_pointer)) add_scene_geometries(input[scene_pointer], coverage);
  }
  return coverage;
}

TrainingSignals infer_training_signals(const Run& run) {
  TrainingSignals data{{Signal::tip}, infer_scan_coverage(run)};
  for (const Json& baselines : {run.baselines, run.baselines.value("real", run.baselines)}) {
    if (std::ranges::any_of(baselines.at("phase_by_percentile"),
                            [](const Json& phase) { return !phase.get<std::string>().empty(); }))
      data.signals.insert(Signal::phase);
    if (baselines.at("medians").contains("jaw_closure")) data.signals.insert(Signal::jaw_closure);
    if (baselines.at("medians").contains("distance_um")) data.signals.insert(Signal::distance);
  }
  const auto count_notes = [&](std::string_view prefix) {
    return std::ranges::count_if(run.notes, [&](const std::string& note) { return note.starts_with(prefix); });
  };
  constexpr int kTextLevelCount = 3;
  if (count_notes("Stage A skips") < kTextLevelCount) data.signals.insert(Signal::text);
  if (count_notes("Stage B is skipped") == 0) data.signals.insert(Signal::scans);
  return data;
}

}  // namespace

RunCapabilities get_capabilities(const Run& run) {
  if (!run.capabilities.is_null()) return run.capabilities.get<RunCapabilities>();
  RunCapabilities capabilities = derive_capabilities(run.recipe, infer_training_signals(run));
  capabilities.scans.accepts_any_size = false;
  return capabilities;
}

}  // namespace vitreo
