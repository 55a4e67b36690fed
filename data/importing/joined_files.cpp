#include "data/importing/joined_files.h"

#include <ranges>

#include "data/importing/name_index.h"

namespace vitreo {
namespace {

/// Pads each number with zeros, so that "part2" sorts before "part10".
std::string make_natural_key(const fs::path& file) {
  constexpr size_t kWidth = 20;
  const auto is_decimal = [](char c) { return c >= '0' && c <= '9'; };
  const std::string name = lower((file.parent_path() / file.stem()).string());
  std::string key;
  for (const auto run : name | std::views::chunk_by([&](char a, char b) { return is_decimal(a) == is_decimal(b); })) {
    if (is_decimal(run[0])) key.append(kWidth - std::min(kWidth, run.size()), '0');
    key.append_range(run);
  }
  return key;
}

}  // namespace

std::string get_common_stem(std::span<const fs::path> files) {
  constexpr std::string_view kSeparators = " ._-(";
  const std::string first = valid_text(files[0].stem());
  std::string common = first;
  for (const fs::path& file : files) {
    const std::string stem = file.stem().string() + ' ';
    while (!common.empty() && !(stem.starts_with(common) && kSeparators.contains(stem[common.size()]))) {
      const size_t separator = common.find_last_of(kSeparators);
      common.resize(separator == std::string::npos ? 0 : common.find_last_not_of(kSeparators, separator) + 1);
    }
  }
  common = remove_affixes(common, "part");
  return common.empty() ? first : common;
}

std::vector<Footage> join_video_files(const std::vector<Footage>& found, std::span<const fs::path> inputs) {
  std::vector<Footage> recordings;
  std::map<fs::path, std::vector<fs::path>> files_by_directory;  // with an empty key for those in `inputs`
  for (const Footage& footage : found) {
    if (footage.layout != Layout::video) {
      recordings.push_back(footage);
      continue;
    }
    const fs::path directory = fs::absolute(footage.path).lexically_normal().parent_path();
    files_by_directory[std::ranges::contains(inputs, footage.path) ? "" : directory].push_back(footage.path);
  }
  for (auto& [directory, files] : files_by_directory) {
    // A shell sorts part10 before part2, in a way that depends on the locale.
    const auto get_alphanumerics = [](const fs::path& file) {
      std::string name = lower(file.string());
      std::erase_if(name, [](char c) { return std::string_view(" ._-()").contains(c); });
      return name;
    };
    if (std::ranges::is_sorted(files) || std::ranges::is_sorted(files, {}, get_alphanumerics))
      std::ranges::stable_sort(files, {}, make_natural_key);
    recordings.push_back({files[0],
                          Layout::video,
                          directory.empty() ? get_common_stem(files) : valid_text(directory.filename()),
                          {files.begin() + 1, files.end()}});
  }
  return recordings;
}

}  // namespace vitreo
