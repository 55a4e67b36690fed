#include "app/commands/export.h"

#include "app/runs/held_out.h"
#include "app/runs/trained_model.h"
#include "app/sources/split.h"
#include "core/assets.h"
#include "core/error.h"
#include "core/log.h"
#include "core/output_folder.h"
#include "data/exporting/exports.h"
#include "data/masks.h"
#include "sim/surgery/scan_lines.h"
#include "trainer/backbone.h"
#include "trainer/recipe_key.h"

namespace vitreo {
namespace {

constexpr size_t kFolds = 4;

std::vector<Fold> folds_by_eye(Dataset& dataset, const fs::path& folder) {
  std::set<std::string> eyes;
  for (size_t index = 0; index < dataset.size(); ++index) eyes.insert(dataset.eye_id(index));
  for (const auto& [eye_id, group] : find_copied_videos(std::array<SampleSource*, 1>{&dataset})) {
    if (eye_id != group) eyes.erase(eye_id);
  }
  if (eyes.size() == 1) return {{open_dataset(folder).indices, {}}};
  SplitRules rules{draw_settings<Recipe>({}, Key()).data, 0, {}, {}, {}};
  rules.data.folds = static_cast<int>(std::min(eyes.size(), kFolds));
  std::vector<Fold> folds;
  for (rules.data.fold = 1; rules.data.fold <= rules.data.folds; ++rules.data.fold) {
    const Split split = open_splits({folder}, rules)[0];
    folds.push_back({split.train.indices, split.test.indices});
  }
  return folds;
}

/// Features of an eye that the run has learnt from would flatter any test.
std::vector<Fold> folds_for(const Run& run, Dataset& dataset, const fs::path& folder) {
  const TrainedSet trained_set = read_trained_set(run);
  Fold fold;
  for (size_t index = 0; index < dataset.size(); ++index)
    (trained_set.contains(dataset, index) ? fold.train : fold.test).push_back(index);
  return fold.train.empty() ? folds_by_eye(dataset, folder) : std::vector{fold};
}

void export_features(const ExportOptions& options, Dataset& dataset, Json job) {
  const std::string name = options.features.empty() ? kUsualFeatures : options.features;
  if (!Run::is_whole(name)) {
    const Backbone backbone(name);
    job["features"] = hash_pretrained_model(name);
    const OutputFolder out(options.out, job);
    export_mstcn(dataset, std::bind_front(&Backbone::features, &backbone), folds_by_eye(dataset, options.data),
                 options.out);
    return;
  }
  const TrainedModel model(name, {});
  const Run& run = model.run();
  job["features"] = sha256_of_file(run.weights());
  const OutputFolder out(options.out, job);
  export_mstcn(
      dataset, [&](const Batch& frames) { return model.predictor().embed(frames).at(Modality::microscope); },
      folds_for(run, dataset, options.data), options.out);
}

FrameKeypoints project_keypoints(const Sequence& sequence, size_t frame) {
  return {scan_lines_px(sequence, frame), project_shaft_px(sequence, frame)};
}

/// COCO needs a mask for at least one stream; FIDO is exported with those that there are.
void check_masks(const ExportOptions& options, Dataset& dataset) {
  const bool is_coco = options.format == ExportFormat::coco;
  if (is_coco && !dataset.has_events()) throw InputError("{}: was imported, so it has no masks for COCO", options.data);
  if (!dataset.has_events()) return;
  const auto sequence = dataset.get_sequence_info(0);
  std::vector<std::string> missing;
  for (const Stream stream : sequence->main_streams()) {
    if (!sequence->streams.contains(mask_of(stream))) missing.push_back(name_of(mask_of(stream)));
  }
  const std::string message = fmt::format(
      "{}: was stored without {}; to export masks, generate it again with them in output.streams, as they are by "
      "default",
      options.data, missing.empty() ? "images" : fmt::format("{}", fmt::join(missing, ", ")));
  if (is_coco && missing.size() == sequence->main_streams().size()) throw InputError("{}", message);
  if (!missing.empty()) log_line(message);
}

}  // namespace

void export_dataset(const ExportOptions& options) {
  const ExportFormat format = options.format.value_or(ExportFormat::fido);
  if (!options.features.empty() && format != ExportFormat::mstcn) throw InputError("--features: is for --format mstcn");
  Dataset dataset(options.data);
  const Json job = {
      {"vitreo_version", version()}, {"format", name_of(format)}, {"data", dataset.get_metadata()["contents_sha256"]}};
  if (format == ExportFormat::mstcn) return export_features(options, dataset, job);
  check_masks(options, dataset);
  const OutputFolder out(options.out, job);
  format == ExportFormat::fido ? export_fido(dataset, project_keypoints, options.out)
                               : export_coco(dataset, options.out);
}

}  // namespace vitreo
