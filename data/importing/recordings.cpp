#include "data/importing/recordings.h"

#include <cmath>

#include "core/error.h"
#include "data/importing/joined_files.h"

namespace vitreo {
namespace {

constexpr std::string_view kScanAffixes = "oct ioct bscan bscans scan scans along across";

FoundFootage find_and_join(std::span<const fs::path> paths, std::span<const fs::path> excluded, bool join) {
  FoundFootage found = find_footage(paths, excluded);
  if (join) found.footage = join_video_files(found.footage, paths);
  return found;
}

}  // namespace

RecordingSearch find_recordings(const MediaOptions& options) {
  std::vector<fs::path> excluded;
  for (const auto& [stream, path] : options.scans) {
    if (path.empty()) continue;
    for (const fs::path& input : options.inputs) {
      if (fs::weakly_canonical(input) == fs::weakly_canonical(path))
        throw InputError("{}: is given both as the microscope's video and as its {} B-scans", input, name_of(stream));
    }
    excluded.push_back(path);
  }
  FoundFootage found = find_and_join(options.inputs, excluded, options.join);
  RecordingSearch search{{}, std::move(found.problems)};
  const bool has_videos = std::ranges::contains(found.footage, Layout::video, &Footage::layout);
  for (Footage& footage : found.footage) {
    if (footage.layout == Layout::frames && options.frames_fps == 0 && has_videos &&
        !std::ranges::contains(options.inputs, footage.path)) {
      search.notes.push_back(
          fmt::format("{} holds numbered pictures, which are read only with --frames-fps", footage.path));
    } else {
      footage.stereo = options.stereo;
      search.microscopes.push_back(std::move(footage));
    }
  }
  if (search.microscopes.empty() && search.problems.empty())
    search.problems.push_back(fmt::format("{}: holds only the B-scans, and no microscope video", options.inputs.at(0)));
  return search;
}

void check_has_frame_rate(const Footage& footage, const MediaOptions& options) {
  if (footage.layout == Layout::frames && options.frames_fps == 0)
    throw InputError("{}: is a directory of frames, which has no frame rate; state it with --frames-fps", footage.path);
}

void add_names(NameIndex& names, const Footage& footage, size_t index) {
  names.add(footage.name, index);
  for (const fs::path& part : fs::path(footage.name)) names.add(part, index);
  if (!footage.later_parts.empty()) names.add(get_common_stem(footage.list_files()), index);
}

std::vector<std::string> attach_scans(const std::map<size_t, Material*>& recordings, const NameIndex& names,
                                      const MediaOptions& options) {
  std::vector<std::string> notes;
  for (const auto& [stream, path] : options.scans) {
    if (path.empty()) continue;
    const FoundFootage found = find_and_join({&path, 1}, {}, options.join);
    if (!found.problems.empty()) throw InputError("{}", found.problems[0]);
    if (std::isnan(options.oct_um_per_row))
      throw InputError("{}: B-scans need their row spacing; state it with --oct-um-per-row", path);
    size_t attached_count = 0;
    for (const Footage& scan : found.footage) {
      check_has_frame_rate(scan, options);
      const auto match = names.find_file(scan.path.parent_path(), fs::path(scan.name).filename(), kScanAffixes);
      const bool is_only_pair = names.videos() == 1 && found.footage.size() == 1;
      const auto recording = is_only_pair ? recordings.begin()
                             : match      ? recordings.find(match->video)
                                          : recordings.end();
      if (recording == recordings.end()) {
        notes.push_back(fmt::format("No video for the B-scans {}", scan.path));
        continue;
      }
      if (const auto [other, is_new] = recording->second->scans.try_emplace(stream, scan); !is_new) {
        throw InputError("{} and {} both hold the {} of one video; give each stream its own directory",
                         other->second.path, scan.path, name_of(stream));
      }
      ++attached_count;
    }
    if (attached_count == 0)
      throw InputError("{}: has no B-scans that are named after one of the videos ({})", path, names.examples());
  }
  return notes;
}

}  // namespace vitreo
