#pragma once

#include "core/settings/config.h"
#include "trainer/trainer.h"

namespace vitreo {

/// Some sequences of a source.
struct DatasetSubset {
  std::string name;
  std::shared_ptr<SampleSource> source;
  std::vector<size_t> indices;
};

/// Whether a --data argument is `live:SCENE` rather than a dataset's folder.
bool is_live(const std::string& argument);

/// Takes the `scene.<key>=<value>` assignments out of `sets`, and returns them without the prefix.
std::vector<std::string> take_scene_sets(std::vector<std::string>& sets);

/// They need a live source among the --data arguments.
void check_scene_sets(const std::vector<std::string>& scene_sets, const std::vector<std::string>& arguments);

/// The scene of a live argument, changed by `sets`.
Config live_scene(const std::string& argument, const std::vector<std::string>& sets);

/// Each purpose has eyes of its own, and none that `generate` makes with a small seed. With a `store`,
/// the operations are written under that folder, unless they are there already, and read from it.
DatasetSubset open_live(const std::string& name, const Config& scene, uint64_t seed, std::string_view purpose,
                        size_t sequences, const fs::path& store = {});

/// A dataset's folder, or a file of records.
DatasetSubset open_dataset(const std::string& path);

/// The source as part of a cache key: its metadata, with checksums in place of the paths of a live scene's files.
Json compute_source_key(const SampleSource& source);

/// The whole of a dataset, the test split of records that have one, or the operations of a live scene that no run
/// trains on.
DatasetSubset open_for_scoring(const std::string& argument, const std::vector<std::string>& scene_sets,
                               const Recipe& recipe, uint64_t seed);

/// Results are filed by the name of their source, so naming one twice is an InputError.
void check_names_differ(const std::vector<DatasetSubset>& subsets);

}  // namespace vitreo
