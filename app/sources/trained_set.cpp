#include "app/sources/trained_set.h"

#include "core/cache.h"
#include "core/parallel/threads.h"
#include "data/fingerprint/copy_detection.h"

namespace vitreo {
namespace {

bool is_stored(const SampleSource& source) { return source.get_metadata().contains("contents_sha256"); }

std::vector<const VideoFingerprint*> get_fingerprints(SampleSource& source, std::span<const size_t> indices) {
  std::vector<const VideoFingerprint*> fingerprints(indices.size());
  parallel_for(indices.size(), [&](size_t i) { fingerprints[i] = &get_fingerprint(source, indices[i]); });
  return fingerprints;
}

void add_fingerprint(std::vector<VideoFingerprint>& fingerprints, const VideoFingerprint& fingerprint) {
  if (!std::ranges::contains(fingerprints, fingerprint)) fingerprints.push_back(fingerprint);
}

}  // namespace

bool TrainedSet::contains(SampleSource& source, size_t index) const {
  if (eye_ids.contains(source.eye_id(index))) return true;
  if (eye_ids.empty() || !is_stored(source)) return false;
  // Runs of earlier releases know a FIDO export by the checksum of its files.
  if (eye_ids.contains(source.get_sequence_info(index)->details.value("source_id", ""))) return true;
  if (fingerprints.empty() ||
      (source.has_events() && std::ranges::all_of(fingerprints, &VideoFingerprint::is_generated)))
    return false;
  const VideoFingerprint& candidate = get_fingerprint(source, index);
  return std::ranges::any_of(fingerprints, [&](const VideoFingerprint& other) { return are_copies(candidate, other); });
}

void TrainedSet::add(SampleSource& source, std::span<const size_t> indices) {
  for (const size_t index : indices) eye_ids.insert(source.eye_id(index));
  if (!is_stored(source)) return;
  for (const VideoFingerprint* fingerprint : get_fingerprints(source, indices))
    add_fingerprint(fingerprints, *fingerprint);
}

void TrainedSet::merge(const TrainedSet& other) {
  eye_ids.insert_range(other.eye_ids);
  for (const VideoFingerprint& fingerprint : other.fingerprints) add_fingerprint(fingerprints, fingerprint);
}

std::map<std::string, std::string> find_copied_videos(std::span<SampleSource* const> sources) {
  if (std::ranges::all_of(sources, &SampleSource::has_events)) return {};
  // A sweep splits the same sources for each of its runs.
  static Cache<std::string, std::map<std::string, std::string>> groups(16);
  std::string key;
  for (const SampleSource* source : sources) key += source->get_metadata().at("contents_sha256").get<std::string>();
  return *groups.get(key, [&] {
    std::vector<const VideoFingerprint*> fingerprints;
    for (SampleSource* source : sources) fingerprints.append_range(get_fingerprints(*source, every_index(*source)));
    return group_copies(fingerprints);
  });
}

}  // namespace vitreo
