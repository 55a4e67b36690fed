#include "app/sources/sources.h"

#include "core/error.h"
#include "core/file_lock.h"
#include "core/ranks.h"
#include "data/dataset/dataset.h"
#include "data/dataset/format.h"
#include "data/dataset/writer.h"
#include "data/questions/anthology.h"
#include "sim/scene.h"
#include "sim/simulator.h"

namespace vitreo {
namespace {

constexpr std::string_view kLive = "live:";
constexpr Sampling kRecordedVideos = {.fps = 2};

DatasetSubset whole(std::string name, std::shared_ptr<SampleSource> source) {
  std::vector<size_t> indices = every_index(*source);
  return {std::move(name), std::move(source), std::move(indices)};
}

}  // namespace

DatasetSubset open_live(const std::string& name, const Config& scene, uint64_t seed, std::string_view purpose,
                        size_t sequences, const fs::path& store) {
  const uint64_t own_seed = Key(seed).child(purpose).bits();
  if (store.empty()) return whole(name, std::make_shared<Simulator>(scene, own_seed, sequences));
  const Config stored_scene = remove_mask_streams(scene);  // no task reads them
  const Json key = {compute_scene_key(stored_scene), own_seed, sequences};
  const std::string folder = store / fmt::format("{}-{}", purpose, sha256(key.dump()).substr(0, 12));
  fs::create_directories(store);
  const auto only_one_writes_it = ranks::on_first<FileLock>(folder + ".lock");
  if (!fs::exists(fs::path(folder) / dataset_format::kManifest)) {
    Simulator simulator(stored_scene, own_seed, sequences);
    write_dataset(simulator, folder, simulator.expected_frames());
  }
  return whole(name, std::make_shared<Dataset>(folder));
}

std::vector<std::string> take_scene_sets(std::vector<std::string>& sets) {
  constexpr std::string_view kPrefix = "scene.";
  std::vector<std::string> taken;
  for (const std::string& assignment : sets) {
    if (assignment.starts_with(kPrefix)) taken.push_back(assignment.substr(kPrefix.size()));
  }
  std::erase_if(sets, [&](const std::string& assignment) { return assignment.starts_with(kPrefix); });
  return taken;
}

void check_scene_sets(const std::vector<std::string>& scene_sets, const std::vector<std::string>& arguments) {
  if (!scene_sets.empty() && std::ranges::none_of(arguments, is_live))
    throw InputError("--set scene.{}: changes a live scene, but no --data names one", scene_sets[0]);
}

Config live_scene(const std::string& argument, const std::vector<std::string>& sets) {
  Config scene = load_scene({argument.substr(kLive.size()), sets});
  make_paths_absolute(scene_table(), scene);
  return scene;
}

DatasetSubset open_dataset(const std::string& path) {
  if (Anthology::is_at(path)) return whole(path, std::make_shared<Anthology>(read_instructions(path), kRecordedVideos));
  return whole(path, std::make_shared<Dataset>(path));
}

bool is_live(const std::string& argument) { return argument.starts_with(kLive); }

void check_names_differ(const std::vector<DatasetSubset>& subsets) {
  for (const DatasetSubset& subset : subsets) {
    if (std::ranges::count(subsets, subset.name, &DatasetSubset::name) > 1)
      throw InputError("--data: names {} twice", subset.name);
  }
}

Json compute_source_key(const SampleSource& source) {
  Json key = source.get_metadata();
  if (key.contains("contents_sha256") || !key.contains("inputs")) return key;
  // A live source's `inputs` have the checksums of the files whose paths are in its settings.
  const Json inputs = key["inputs"];
  for (const char* name : {"settings", "settings_given"}) key[name].update(inputs);
  return key;
}

DatasetSubset open_for_scoring(const std::string& argument, const std::vector<std::string>& scene_sets,
                               const Recipe& recipe, uint64_t seed) {
  if (is_live(argument))
    return open_live(argument, live_scene(argument, scene_sets), seed, "test", recipe.data.test_sequences);
  DatasetSubset subset = open_dataset(argument);
  std::erase_if(subset.indices,
                [&](size_t index) { return subset.source->role(index).value_or(Role::test) != Role::test; });
  if (subset.indices.empty()) throw InputError("{}: has no records whose split is test", argument);
  return subset;
}

}  // namespace vitreo
