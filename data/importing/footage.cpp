#include "data/importing/footage.h"

#include <fstream>
#include <set>

#include "core/error.h"
#include "core/output_folder.h"
#include "core/text.h"
#include "data/annotations/names.h"
#include "data/importing/fido.h"
#include "data/video/dicom.h"
#include "data/video/video_reader.h"

namespace vitreo {
namespace {

constexpr size_t kSamples = 16;
constexpr size_t kSampleBytes = size_t{1} << 16U;

/// As the user wrote it, but ending in its own name even if that was "." or "frames/".
fs::path named(const fs::path& path) {
  const fs::path normal = fs::absolute(path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

class Search {
 public:
  explicit Search(std::span<const fs::path> excluded) {
    for (const fs::path& path : excluded) seen_.insert(fs::weakly_canonical(path));
  }

  /// Returns how many recordings lie there, counting those that were found before.
  size_t visit(const fs::path& path) {
    // A link to nowhere counts as a video, and fails when it is read.
    if (!seen_.insert(fs::is_symlink(path) ? fs::weakly_canonical(path) : fs::canonical(path)).second) return 1;
    if (!fs::is_directory(path)) return add(path, Layout::video);
    const std::vector<fs::path> scenarios = list_fido_scenarios(path);
    for (const fs::path& scenario : scenarios) add(scenario, Layout::fido);
    if (!scenarios.empty() || OutputFolder::is_at(path)) return scenarios.size();
    size_t recordings = 0;
    size_t pictures = 0;
    for (const fs::path& entry : std::set<fs::path>(fs::directory_iterator(path), {})) {
      if (entry.filename().string().starts_with('.')) continue;
      if (is_numbered_picture(entry)) {
        ++pictures;
      } else if (is_video_file(entry) || fs::is_directory(entry)) {
        recordings += try_visit(entry);
      }
    }
    const bool holds_videos = std::ranges::any_of(found.footage, [&](const Footage& footage) {
      return footage.layout == Layout::video && footage.path.parent_path() / "" == path / "";
    });
    return recordings + (pictures > 1 && !holds_videos ? add(path, Layout::frames) : 0);
  }

  size_t try_visit(const fs::path& path) {
    try {
      return visit(path);
    } catch (const fs::filesystem_error& error) {
      found.problems.push_back(fmt::format("{}: {}", path, error.code().message()));
      return 1;
    }
  }

  FoundFootage found;

 private:
  size_t add(const fs::path& path, Layout layout) {
    found.footage.push_back({path, layout, valid_text(layout == Layout::video ? path.stem() : named(path).filename())});
    return 1;
  }

  std::set<fs::path> seen_;
};

void tell_names_apart(std::vector<Footage>& all) {
  std::map<std::string, size_t> uses;
  for (const Footage& footage : all) ++uses[folded(footage.name)];
  for (Footage& footage : all) {
    if (uses[folded(footage.name)] > 1)
      footage.name = valid_text(named(footage.path).parent_path().filename()) + '/' + footage.name;
  }
}

std::string sample_of(const fs::path& path) {
  if (!fs::is_regular_file(path)) throw InputError("{}: is not a file", path);
  const size_t size = fs::file_size(path);
  if (size <= kSamples * kSampleBytes) return read_bytes(path);
  std::ifstream file(path, std::ios::binary);
  std::string sample(kSamples * kSampleBytes, '\0');
  for (size_t i = 0; i < kSamples; ++i) {
    file.seekg(static_cast<std::streamoff>(i * (size - kSampleBytes) / (kSamples - 1)));
    if (!file.read(&sample[i * kSampleBytes], kSampleBytes)) throw InputError("{}: cannot be read", path);
  }
  return sample + std::to_string(size);
}

std::string describe_empty_directory(const fs::path& directory) {
  try {
    std::error_code ignored;
    for (const auto& entry :
         fs::recursive_directory_iterator(directory, fs::directory_options::skip_permission_denied, ignored))
      check_is_not_dicom(entry.path());
  } catch (const InputError& error) {
    return error.what();
  }
  return fmt::format("{}: holds no videos and no numbered pictures", directory);
}

}  // namespace

std::vector<fs::path> Footage::list_files() const {
  std::vector<fs::path> files = {path};
  files.append_range(later_parts);
  return files;
}

FoundFootage find_footage(std::span<const fs::path> paths, std::span<const fs::path> excluded) {
  Search search(excluded);
  for (const fs::path& path : paths) {
    if (search.try_visit(path) == 0) search.found.problems.push_back(describe_empty_directory(path));
  }
  tell_names_apart(search.found.footage);
  return std::move(search.found);
}

Stills stills_of(const Footage& footage, double fps) {
  return footage.layout == Layout::fido ? fido_stills(footage.path, Stream::microscope)
                                        : list_stills(footage.path, fps);
}

std::string eye_id_of(const Footage& footage) {
  std::string sample;
  if (footage.layout == Layout::video) {
    sample = sample_of(footage.path);
    for (const fs::path& part : footage.later_parts) sample += sha256(sample_of(part));
  } else {
    const Stills stills = stills_of(footage, 0);
    size_t index = 0;
    for (const auto& [number, file] : stills.files) {
      if (!fs::is_regular_file(file)) throw InputError("{}: no such file", file);
      sample += fmt::format("{} ", fs::file_size(file));
      if (index++ % (stills.files.size() / kSamples + 1) == 0) sample += sha256(sample_of(file));
    }
  }
  return "video-" + sha256(sample).substr(0, 16);
}

}  // namespace vitreo
