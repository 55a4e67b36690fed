#include "app/runs/held_out.h"

#include "core/error.h"
#include "core/log.h"
#include "data/dataset/format.h"

namespace vitreo {
namespace {

constexpr const char* kFingerprintsFile = "fingerprints.cbor";

/// One seed gives the same eye ids in any scene, so a generated dataset is also known by its settings.
std::string hash_scene_settings(const SampleSource& source) {
  return sha256(source.get_metadata().value("settings", Json()).dump());
}

bool has_trained_eye(const Run& run, const SampleSource& source) {
  return std::ranges::any_of(every_index(source),
                             [&](size_t index) { return run.trained_eyes.contains(source.eye_id(index)); });
}

/// Runs of earlier releases recorded only indices, but their predictions are named after the held-out sequences.
std::set<std::string> list_predicted_ids(const Run& run, const Json& origin) {
  fs::path directory = run.folder / "predictions";
  if (run.held_out.size() > 1)
    directory /= fmt::format("source{}", std::ranges::find(run.held_out, origin) - run.held_out.begin() + 1);
  std::set<std::string> ids;
  std::error_code is_missing;
  for (const auto& entry : fs::directory_iterator(directory / name_of(Method::microscope), is_missing))
    ids.insert(entry.path().stem());
  return ids;
}

/// The indices in `source` of the sequences of a stored `origin`; empty unless it has them all.
std::vector<size_t> find_held_out_indices(const Run& run, const Json& origin, const SampleSource& source) {
  if (source.get_metadata().value("contents_sha256", Json()) == origin.at("contents_sha256"))
    return origin.at("indices");
  const bool has_eye_ids = origin.contains("eye_ids");
  if (has_eye_ids ? origin.at("settings_sha256") != hash_scene_settings(source)
                  : source.has_events() || !has_trained_eye(run, source))
    return {};
  const auto expected = has_eye_ids ? origin["eye_ids"].get<std::set<std::string>>() : list_predicted_ids(run, origin);
  std::set<std::string> missing = expected;
  std::vector<size_t> indices;
  for (const size_t index : every_index(source)) {
    const std::string id = has_eye_ids ? source.eye_id(index) : source.id(index);
    if (expected.contains(id)) indices.push_back(index);
    missing.erase(id);
  }
  return missing.empty() ? indices : std::vector<size_t>();
}

/// Looks at the dataset's absolute path, then at its path from the run, then at the path as it was typed.
std::optional<DatasetSubset> find_held_out_dataset(const Run& run, const Json& origin) {
  std::vector<fs::path> paths = {origin.at("dataset").get<std::string>()};
  if (origin.contains("dataset_from_run")) paths.push_back(run.folder / origin["dataset_from_run"].get<std::string>());
  paths.emplace_back(origin.at("name").get<std::string>());
  for (const fs::path& path : paths) {
    if (!fs::is_regular_file(fs::is_directory(path) ? path / dataset_format::kManifest : path)) continue;
    DatasetSubset subset{origin.at("name"), open_dataset(path).source, {}};
    subset.indices = find_held_out_indices(run, origin, *subset.source);
    if (!subset.indices.empty()) return subset;
  }
  return std::nullopt;
}

std::vector<Json> list_stored_origins(const Run& run) {
  std::vector<Json> origins(run.held_out.begin(), run.held_out.end());
  std::erase_if(origins, [](const Json& origin) { return !origin.contains("dataset"); });
  return origins;
}

void add_fingerprints_from_dataset(const Run& run, const Json& origin, TrainedSet& trained_set) {
  try {
    const auto subset = find_held_out_dataset(run, origin);
    if (!subset) return;
    std::vector<size_t> indices = every_index(*subset->source);
    std::erase_if(indices, [&](size_t index) { return !run.trained_eyes.contains(subset->source->eye_id(index)); });
    trained_set.add(*subset->source, indices);
  } catch (const InputError& error) {
    log("{}: its training videos are known only by their eye ids: {}", run.folder, error.what());
  }
}

}  // namespace

Json describe_held_out(const DatasetSubset& subset, const fs::path& run_directory) {
  std::set<std::string> eye_ids;
  for (const size_t index : subset.indices) eye_ids.insert(subset.source->eye_id(index));
  const fs::path path = fs::absolute(subset.name);
  return {{"name", subset.name},
          {"dataset", path.string()},
          {"dataset_from_run", fs::relative(path, fs::absolute(run_directory)).string()},
          {"contents_sha256", subset.source->get_metadata().at("contents_sha256")},
          {"settings_sha256", hash_scene_settings(*subset.source)},
          {"indices", subset.indices},
          {"eye_ids", eye_ids}};
}

DatasetSubset open_held_out(const Run& run, const Json& origin) {
  if (origin.contains("scene")) {
    return open_live(origin.at("name"), origin["scene"].get<Config>(), origin.at("seed"), "test",
                     run.recipe.data.test_sequences);
  }
  if (auto subset = find_held_out_dataset(run, origin)) return std::move(*subset);
  throw InputError("{}: no longer has the videos that {} held out; name their dataset with --data DATA --held-out",
                   origin.at("dataset").get<std::string>(), run.folder);
}

void restrict_to_held_out(const Run& run, DatasetSubset& subset) {
  for (const Json& origin : list_stored_origins(run)) {
    subset.indices = find_held_out_indices(run, origin, *subset.source);
    if (!subset.indices.empty()) return;
  }
  throw InputError("--held-out: {} does not have the videos that {} held out", subset.name, run.folder);
}

bool is_moved_dataset(const Run& run, const DatasetSubset& subset) {
  return has_trained_eye(run, *subset.source) && std::ranges::any_of(list_stored_origins(run), [&](const Json& origin) {
           return origin.contains("eye_ids") && !find_held_out_indices(run, origin, *subset.source).empty() &&
                  !find_held_out_dataset(run, origin);
         });
}

void write_trained_set(const TrainedSet& trained_set, Run& run) {
  run.trained_eyes = trained_set.eye_ids;
  if (trained_set.fingerprints.empty()) return;
  const std::string bytes = serialize_fingerprints(trained_set.fingerprints);
  write_file(run.folder / kFingerprintsFile, bytes);
  run.fingerprints_sha256 = sha256(bytes);
}

TrainedSet read_trained_set(const Run& run) {
  TrainedSet trained_set{run.trained_eyes, {}};
  if (run.fingerprints_sha256.empty()) {
    for (const Json& origin : list_stored_origins(run)) add_fingerprints_from_dataset(run, origin, trained_set);
    return trained_set;
  }
  const fs::path path = run.folder / kFingerprintsFile;
  const std::string bytes = read_bytes(path);
  if (sha256(bytes) != run.fingerprints_sha256)
    throw InputError("{}: is truncated or altered (its checksum differs from that in run.json)", path);
  trained_set.fingerprints = parse_fingerprints(bytes, path);
  return trained_set;
}

}  // namespace vitreo
