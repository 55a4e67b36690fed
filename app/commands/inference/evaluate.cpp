#include "app/commands/inference/evaluate.h"

#include "app/commands/inference/latent_items.h"
#include "app/commands/qa/examine.h"
#include "app/commands/train/phases.h"
#include "app/runs/capabilities.h"
#include "app/runs/held_out.h"
#include "app/runs/run_summary.h"
#include "core/error.h"
#include "core/log.h"
#include "core/output_folder.h"
#include "core/parallel/threads.h"
#include "data/image.h"
#include "eval/metrics/baselines.h"
#include "trainer/vidlm.h"

namespace vitreo {
namespace {

constexpr size_t kSampleFrames = 8;
constexpr size_t kLatentFrames = 400;

/// Frames from different videos and from all through them, chosen without a look at the predictions.
void add_samples(Evaluation& evaluation, const DatasetSubset& subset) {
  for (size_t i = 0; i < kSampleFrames; ++i) {
    const size_t video = i % evaluation.videos.size();
    const Sequence& sequence = evaluation.videos[video].truth;
    SampleFrame& sample =
        evaluation.samples.emplace_back(SampleFrame{video, middle_of_part(i, kSampleFrames, sequence.frames()), {}});
    const std::vector<Stream> streams = sequence.main_streams();
    for (const auto& [stream, images] :
         subset.source->read(frame_range(subset.indices[video], sample.frame, sample.frame + 1), streams)) {
      sample.jpegs.push_back(encode_image(images.frame(0), images.shape, ImageFormat::jpg));
    }
  }
}

Evaluation evaluate_source(const Run& run, const Predictor& predictor, const DatasetSubset& subset,
                           const fs::path& folder) {
  Evaluation evaluation(subset.name, subset.source->is_simulated());
  const bool knows_phases = share_a_phase(subset.source->get_metadata().at("phases"), run.phases);
  if (!knows_phases) log("{}: has none of the model's phases, so phases are not scored", subset.name);
  const Json baselines = evaluation.simulated ? run.baselines : run.baselines.value("real", run.baselines);
  const RunCapabilities capabilities = get_capabilities(run);
  Progress progress("Scoring", subset.indices.size(), "operations");
  const auto get_info = [&](size_t i) { return subset.source->get_sequence_info(subset.indices[i]); };
  prefetch_ordered(0, subset.indices.size(), get_thread_budget(), get_info,
                   [&](size_t i, const std::shared_ptr<const Sequence>& sequence) {
                     const ScanGeometry geometry = get_scan_geometry(*sequence);
                     const auto window = capabilities.find_scan_window(geometry);
                     if (!window && geometry.has_any_scan() &&
                         evaluation.notes.insert("B-scans are not used: " + window.error()).second)
                       log("{}: B-scans are not used: {}", subset.name, window.error());
                     const std::optional<ScanWindow> scan_window = window ? std::optional(*window) : std::nullopt;
                     Predictions predictions = predictor.predict(*subset.source, subset.indices[i], scan_window);
                     for (auto& [method, table] : predictions) {
                       fs::create_directories(folder / name_of(method));
                       write_file(folder / name_of(method) / (subset.source->id(subset.indices[i]) + ".csv"),
                                  capabilities.mask_estimates(method, table).to_csv());
                       for (const std::string& column : capabilities.list_untrained_columns(method))
                         table.remove(column);
                     }
                     predictions[Method::time_only] = Baselines::time_only(baselines, sequence->frames());
                     predictions[Method::constant] = Baselines::constant(baselines, sequence->frames());
                     Sequence truth = *sequence;
                     if (!knows_phases) truth.labels.remove("phase");
                     evaluation.add(truth, predictions);
                     const auto frames_by = [&](size_t videos) {
                       return kLatentFrames * videos / subset.indices.size();
                     };
                     if (const size_t most = frames_by(i + 1) - frames_by(i); most > 0)
                       std::ranges::move(latent_items(predictor, *subset.source, subset.indices[i], most, scan_window),
                                         std::back_inserter(evaluation.latent));
                     progress.advance();
                   });
  add_samples(evaluation, subset);
  return evaluation;
}

}  // namespace

void refuse_trained_eyes(const Run& run, const DatasetSubset& subset) {
  const TrainedSet trained_set = read_trained_set(run);
  std::vector<size_t> seen = subset.indices;
  std::erase_if(seen, [&](size_t index) { return !trained_set.contains(*subset.source, index); });
  if (seen.empty()) return;
  throw InputError(
      "{}: {} was trained on the eyes of {} of these {} sequences, or on copies of them, such as {}; leave out --data "
      "or add --held-out to score its held-out eyes, or generate with another --seed",
      subset.name, run.folder, seen.size(), subset.indices.size(), subset.source->id(seen[0]));
}

std::vector<Evaluation> predict_and_tally(const fs::path& out, const Run& run,
                                          const std::vector<DatasetSubset>& subsets, const TextScoring& text) {
  const Predictor predictor(run.recipe, run.phases, run.weights());
  std::optional<TextScorer> scorer;
  std::optional<Answerer> answerer;
  if (run.recipe.answers_questions()) {
    scorer.emplace(text, out / "replies");
    answerer.emplace(run.recipe, run.phases, run.folder);
  }
  std::vector<Evaluation> evaluations;
  for (const DatasetSubset& subset : subsets) {
    const fs::path folder = subsets.size() == 1 ? out / "predictions"
                                                : out / "predictions" / fmt::format("source{}", evaluations.size() + 1);
    Evaluation& evaluation = evaluations.emplace_back(evaluate_source(run, predictor, subset, folder));
    if (!answerer || !scorer) continue;
    evaluation.examination = examine(*answerer, subset, folder);
    evaluation.answer_scores = evaluation.examination.metrics(*scorer);
  }
  return evaluations;
}

Json evaluate(const EvalOptions& options) {
  Run run = Run::read(options.run);
  std::vector<std::string> sets = options.sets;
  const auto scene_sets = take_scene_sets(sets);
  check_scene_sets(scene_sets, options.data);
  run.adjust(sets, {"device", "precision", "prompts", "data.test_sequences", "vidlm.language_model"});
  if (!run.recipe.answers_questions() && !options.text.judge.url.empty())
    throw InputError("--endpoint: {} has no language model, so there are no answers to judge", options.run);

  std::vector<DatasetSubset> subsets;
  subsets.reserve(options.data.size());
  for (const std::string& argument : options.data) {
    DatasetSubset& subset = subsets.emplace_back(open_for_scoring(argument, scene_sets, run.recipe, run.seed));
    if (is_live(argument) || !(options.held_out_only || is_moved_dataset(run, subset))) continue;
    restrict_to_held_out(run, subset);
    log("{}: scoring only the {} sequence(s) that {} held out", argument, subset.indices.size(), run.folder);
  }
  for (const Json& origin : options.data.empty() ? run.held_out : Json::array())
    subsets.push_back(open_held_out(run, origin));
  if (subsets.empty()) throw InputError("{}: held nothing out; name data to score with --data", options.run);
  check_names_differ(subsets);

  Json job = {{"weights_sha256", sha256_of_file(run.weights())}, {"prompts", run.recipe.prompts}};
  if (run.recipe.answers_questions()) {
    for (const fs::path& file : answering_weights_of(run.folder)) job["answers"].push_back(sha256_of_file(file));
    job["answers"].push_back(options.text.judge.model);
  }
  for (DatasetSubset& subset : subsets) {
    const auto is_scanned = [&](size_t index) { return has_scans(*subset.source->get_sequence_info(index)); };
    if (options.scans && std::ranges::none_of(subset.indices, is_scanned))
      throw InputError("--scans: {} has no B-scans to spoil", subset.name);
    if (options.scans) subset.source = with_spoilt_scans(subset.source, *options.scans);
    refuse_trained_eyes(run, subset);
    job["data"].push_back({{"about", subset.source->get_metadata()}, {"indices", subset.indices}});
  }
  const OutputFolder out(options.out, job);
  Json facts = facts_of(run);
  if (options.scans) facts["B-scans"] = "Spoilt on purpose: " + name_of(*options.scans);
  return write_results(out.path(), predict_and_tally(out.path(), run, subsets, options.text), run.phases, facts);
}

}  // namespace vitreo
