#include "data/split_file.h"

#include "core/error.h"
#include "data/annotations/names.h"
#include "data/csv.h"
#include "data/video/video_reader.h"

namespace vitreo {
namespace {

using Names = std::vector<std::string>;

const Names kVideoColumns = {"video", "video_id", "videoid", "caseid", "sequence", "name", "file", "id"};
const Names kRoleColumns = {"split", "set", "subset"};
const Names kGroupColumns = {"surgeon", "patient", "site"};
const std::map<std::string, Role> kRoleWords = {
    {"train", Role::train},           {"training", Role::train}, {"val", Role::validation}, {"valid", Role::validation},
    {"validation", Role::validation}, {"test", Role::test},      {"testing", Role::test},   {"skip", Role::skip}};

std::optional<size_t> first_of(const CsvFile& file, const Names& names) {
  for (const std::string& name : names) {
    if (const auto column = file.column(name)) return column;
  }
  return std::nullopt;
}

std::optional<size_t> group_column(const CsvFile& file, const fs::path& path) {
  if (const auto column = file.column("group")) return column;
  if (std::ranges::count_if(kGroupColumns, [&](const std::string& name) { return file.column(name).has_value(); }) > 1)
    throw InputError("{}: has several of {}; name the column to split by 'group'", path,
                     fmt::join(kGroupColumns, ", "));
  return first_of(file, kGroupColumns);
}

std::string key_of(const std::string& video) {
  const fs::path name = video.substr(video.find_last_of("/\\") + 1);
  return folded((is_video_file(name) ? name.stem() : name).string());
}

}  // namespace

Role read_role(std::string_view word, std::string_view place) {
  const auto known = kRoleWords.find(lower(trim(word)));
  if (known == kRoleWords.end())
    throw InputError("{} must be one of {}, not {:?}", place, fmt::join(names_of<Role>(), ", "), word);
  return known->second;
}

SplitFile::SplitFile(const fs::path& path) : path_(path) {
  Names known = {"group"};
  for (const Names* names : {&kVideoColumns, &kRoleColumns, &kGroupColumns})
    known.insert(known.end(), names->begin(), names->end());
  const CsvFile file(path, known);
  const auto videos = first_of(file, kVideoColumns);
  const auto roles = first_of(file, kRoleColumns);
  const auto groups = group_column(file, path);
  if (!videos || (!roles && !groups) || file.rows() == 0)
    throw InputError("{}: needs rows with a 'video' column, and a 'split' or a 'group' column", path);

  std::map<std::string, Role> group_roles;
  for (size_t row = 0; row < file.rows(); ++row) {
    const std::string video = file.text(row, *videos);
    SplitEntry entry{std::nullopt, groups ? folded(file.text(row, *groups)) : ""};
    // "Dr. Ames" and "dr ames" are one surgeon, who must not end up on both sides.
    std::erase_if(entry.group, [](char c) { return c == '.' || c == ' '; });
    if (video.empty() || (groups && entry.group.empty()))
      throw InputError("{}: has no {}", file.place(row), video.empty() ? "video" : file.header()[*groups]);
    if (roles) entry.role = read_role(file.text(row, *roles), file.place(row) + ": the split");
    if (entries_.try_emplace(key_of(video), entry).first->second != entry)
      throw InputError("{}: says something else about {:?} than an earlier row", file.place(row), video);
    if (!groups || !entry.role || entry.role == Role::skip) continue;
    if (const Role usual = group_roles.try_emplace(entry.group, *entry.role).first->second; usual != entry.role) {
      throw InputError("{}: puts {} {:?} in {}, and an earlier row in {}; remove that column if you mean to",
                       file.place(row), file.header()[*groups], entry.group, name_of(*entry.role), name_of(usual));
    }
  }
}

std::optional<SplitEntry> SplitFile::find(const std::string& video) const {
  const auto found = entries_.find(key_of(video));
  return found == entries_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace vitreo
