#include "data/annotations/phases.h"

#include <cmath>
#include <numeric>

#include "core/error.h"
#include "core/text.h"
#include "data/annotations/names.h"
#include "data/csv.h"

namespace vitreo {
namespace {

bool is_ours(const std::string& name) { return from_name<Phase>(name).has_value(); }

/// Beside the cells of a table, takes "a -> b", "a = b", "a: b", and MS-TCN's "3 b".
std::vector<std::string> pair_in(std::vector<std::string> cells) {
  if (cells.size() != 1) return cells;
  const std::string_view line = cells[0];
  for (const std::string_view mark : {"->", "=", ":", " "}) {
    const size_t at = line.find(mark);
    if (at == std::string_view::npos || (mark == " " && !is_whole_number(line.substr(0, at)))) continue;
    return {std::string(trim(line.substr(0, at))), std::string(trim(line.substr(at + mark.size())))};
  }
  return cells;
}

bool is_header(std::span<const std::string> cells) {
  static const auto words =
      split("from to phase id name meaning label source target old new theirs ours original mapped", " ");
  return std::ranges::all_of(cells, [](const std::string& cell) {
    return std::ranges::all_of(split(folded(cell), " "), [](auto word) { return std::ranges::contains(words, word); });
  });
}

}  // namespace

PhaseNames::PhaseNames(const fs::path& map_file) {
  for (const std::string& name : names_of<Phase>()) adopt(name);
  if (map_file.empty()) return;
  bool targets_first = false;
  bool has_extra_columns = false;
  for (const CsvRecord& record : read_records(map_file)) {
    if (record.cells[0].starts_with('#')) continue;
    std::vector<std::string> cells = pair_in(record.cells);
    while (cells.size() > 2 && cells.back().empty()) cells.pop_back();
    if (map_.empty() && (cells.size() == 1 || is_header(std::span(cells).first(2)))) {
      has_extra_columns = cells.size() > 2;
      targets_first = std::ranges::contains(split("to target new ours mapped", " "), folded(cells[0]));
      continue;
    }
    if (has_extra_columns && cells.size() > 2) cells.resize(2);
    if (targets_first) std::ranges::reverse(cells);
    if (cells.size() != 2 || cells[0].empty()) {
      throw InputError("{}:{}: expected two cells: a phase as your files write it, and the name to use", map_file,
                       record.line);
    }
    const std::string target = cells[1].empty() ? "" : spelling_of(single_spaced(cells[1]));
    if (const std::string& earlier = map_.try_emplace(compared_as(cells[0]), target).first->second; earlier != target) {
      throw InputError("{}:{}: {:?} is already mapped to {:?}", map_file, record.line, cells[0], earlier);
    }
    targets_.push_back(target);
  }
  if (map_.empty()) throw InputError("{}: maps no phase; write rows such as `Peeling,membrane_peeling`", map_file);
}

const std::string& PhaseNames::spelling_of(const std::string& name) {
  const std::string spelling = parse_number(name) ? compared_as(name) : name.substr(0, name.find_last_not_of('.') + 1);
  return spellings_.try_emplace(compared_as(name), spelling).first->second;
}

void PhaseNames::adopt(const std::string& name) { spellings_.try_emplace(compared_as(name), name); }

std::string PhaseNames::name_for(const std::string& written) {
  if (compared_as(written).empty()) return {};
  if (const auto mapped = map_.find(compared_as(written)); mapped != map_.end()) return mapped->second;
  const std::string& name = spelling_of(written);
  if (!map_.empty() && !is_ours(name) && !std::ranges::contains(targets_, name)) unmapped_.insert(name);
  return name;
}

std::vector<std::string> PhaseNames::in_order(const std::vector<std::vector<std::string>>& labels) const {
  std::map<std::string, std::vector<double>> onsets;
  for (const auto& video : labels) {
    std::set<std::string> seen = {""};
    for (size_t frame = 0; frame < video.size(); ++frame) {
      if (seen.insert(video[frame]).second)
        onsets[video[frame]].push_back(static_cast<double>(frame) / static_cast<double>(video.size()));
    }
  }
  std::vector<std::string> names;
  names.reserve(onsets.size());
  for (const auto& [name, shares] : onsets) names.push_back(name);
  if (!names.empty() && std::ranges::all_of(names, is_ours)) return names_of<Phase>();
  std::ranges::stable_sort(names, {}, [&](const std::string& name) {
    const std::vector<double>& shares = onsets.at(name);
    return std::tuple(std::ranges::find(targets_, name) - targets_.begin(), parse_number(name).value_or(INFINITY),
                      std::reduce(shares.begin(), shares.end()) / static_cast<double>(shares.size()));
  });
  return names;
}

FramePhases label_times(std::vector<Keystep> segments, std::span<const double> times_s) {
  const size_t frames = times_s.size();
  std::ranges::stable_sort(segments, {},
                           [](const Keystep& segment) { return std::pair(segment.start_s, -segment.end_s); });
  const auto first_frame_from = [&](double time_s) {
    return static_cast<size_t>(std::ranges::lower_bound(times_s, time_s - 1e-6) - times_s.begin());
  };
  FramePhases phases{std::vector<std::string>(frames)};
  std::vector<bool> contested(frames);
  for (const Keystep& segment : segments) {
    const size_t end = first_frame_from(segment.end_s);
    for (size_t frame = first_frame_from(segment.start_s); frame < end; ++frame) {
      if (!phases.labels[frame].empty() && phases.labels[frame] != segment.phase) contested[frame] = true;
      phases.labels[frame] = segment.phase;
    }
  }
  phases.contested = std::ranges::count(contested, true);
  return phases;
}

FramePhases label_frames(std::vector<Keystep> segments, size_t frames, double fps) {
  std::vector<double> times_s(frames);
  for (size_t frame = 0; frame < frames; ++frame) times_s[frame] = static_cast<double>(frame) / fps;
  return label_times(std::move(segments), times_s);
}

}  // namespace vitreo
