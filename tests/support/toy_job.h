#pragma once

#include "tests/support/toy_source.h"
#include "trainer/trainer.h"

namespace vitreo {

constexpr ScanWindow kToyScanWindow{ToySource::kUmPerRow * ToySource::kScanSide / 1000};

inline Recipe toy_recipe(std::vector<std::string> sets) {
  sets.insert(
      sets.begin(),
      {"input={image_px: 64, scan_px: [32, 32]}", "model={width: 8, embedding: 32, glimpse_px: 16, temporal_layers: 3}",
       "prompts=[so red, so green, so blue]", "stage_a.batch=24", "stage_b.batch=24", "checkpoint_every_s=0"});
  return draw_settings<Recipe>(load_recipe({"demo", sets}), Key());
}

inline TrainingPart all_of(SampleSource& source, double weight = 1) { return {&source, every_index(source), weight}; }

inline TrainingJob toy_job(ToySource& source, const fs::path& folder, const std::vector<std::string>& sets) {
  return {toy_recipe(sets), 0, ToySource::phases(), {all_of(source)}, {}, source.get_metadata(), folder};
}

}  // namespace vitreo
