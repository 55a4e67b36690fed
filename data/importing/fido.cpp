#include "data/importing/fido.h"

#include <set>

#include "core/error.h"
#include "core/parallel/threads.h"
#include "data/fido_layout.h"

namespace vitreo {
namespace {

using fido::kMicroscope;
using fido::kOct;

std::string get_frame_id(const fs::path& microscope_image) { return microscope_image.parent_path().filename(); }

/// What Vitreo's export recorded about the scenario; empty for any other. Exports of earlier releases have no `fps`.
Json read_scenario_metadata(const fs::path& scenario) {
  Json metadata;
  const fs::path directory = fs::canonical(scenario);
  if (fs::exists(directory / fido::kMetadata)) {
    metadata = read_json(directory / fido::kMetadata);
  } else if (const fs::path path = directory.parent_path() / fido::kMetadata; fs::exists(path)) {
    const Json all = read_json(path);
    const auto pointer = Json::json_pointer("/scenarios") / directory.filename().string();
    if (all.contains(pointer)) metadata = all[pointer];
  }
  return metadata.is_object() ? metadata : Json::object();
}

std::optional<double> read_positive_number(const fs::path& scenario, const char* key) {
  const Json value = read_scenario_metadata(scenario).value(key, Json());
  if (value.is_null()) return std::nullopt;
  if (!value.is_number() || value <= 0)
    throw InputError("{}: {} in {} must be above 0, not {}", scenario, key, fido::kMetadata, value.dump());
  return value.get<double>();
}

/// The path within the scenario, or else within its directory of unlabelled frames; empty if neither exists.
fs::path find_frame_file(const fs::path& scenario, const fs::path& relative_path) {
  for (const fs::path& path : {scenario / relative_path, scenario / fido::kUnlabelled / relative_path}) {
    if (fs::exists(path)) return path;
  }
  return {};
}

std::set<fs::path> list_subdirectories(const fs::path& directory) {
  std::set<fs::path> paths;
  if (!fs::is_directory(directory)) return paths;
  for (const auto& entry : fs::directory_iterator(directory)) {
    if (entry.is_directory() && !entry.path().filename().string().starts_with('.')) paths.insert(entry.path());
  }
  return paths;
}

/// The tip's x and y, and its distance. A frame whose tip is out of view may have only the distance.
std::array<double, 3> read_ground_truth(const fs::path& file) {
  std::array<double, 3> values = {kMissing, kMissing, kMissing};
  if (file.empty()) return values;
  const Json json = read_json(file);
  const auto distance_key = Json::json_pointer() / fido::kLabels / "distance_um";
  if (json.contains(distance_key) && json[distance_key].is_number()) values[2] = json[distance_key];
  const Json::json_pointer key(fido::kTruth);
  if (!json.contains(key) || json[key].empty()) return values;
  if (!json[key].is_array() || json[key].size() != values.size())
    throw InputError("{}: `Ground Truth`, `Task 1` must be [x, y, distance]", file);
  for (size_t i = 0; i < values.size(); ++i) {
    if (json[key][i].is_number()) values.at(i) = json[key][i];
  }
  return values;
}

void restore_exported_metadata(Sequence& sequence, const fs::path& scenario) {
  if (const auto spacing = read_positive_number(scenario, "oct_um_per_column"))
    sequence.details["oct_um_per_column"] = *spacing;
  const Json eye_id = read_scenario_metadata(scenario).value("eye_id", Json());
  if (eye_id.is_string()) sequence.details["source_id"] = std::exchange(sequence.eye_id, eye_id.get<std::string>());
}

}  // namespace

bool is_fido_scenario(const fs::path& directory) { return fs::is_directory(directory / kMicroscope); }

std::vector<fs::path> list_fido_scenarios(const fs::path& directory) {
  std::vector<fs::path> scenarios;
  const bool is_scenario = is_fido_scenario(directory);
  if (is_scenario) scenarios.push_back(directory);
  if (!fs::exists(directory / fido::kMetadata)) return scenarios;
  for (const fs::path& path : list_subdirectories(is_scenario ? directory / fido::kUnlabelled : directory))
    scenarios.append_range(list_fido_scenarios(path));
  return scenarios;
}

Stills fido_stills(const fs::path& scenario, Stream stream) {
  if (fs::exists(scenario / kOct / "Volume") && !fs::exists(scenario / kOct / "Bscan")) {
    throw InputError("{}: holds the volumes of FIDO's second task; only the videos of its first task can be imported",
                     scenario);
  }
  Stills stills{scenario, {}, read_positive_number(scenario, "fps").value_or(fido::kFps)};
  for (const fs::path& root : {scenario, scenario / fido::kUnlabelled}) {
    for (const fs::path& frame : list_subdirectories(root / kMicroscope)) {
      if (const auto number = number_in(frame.filename().string()))
        stills.files[*number] = root / fido::get_image_path(Stream::microscope, frame.filename());
    }
  }
  if (stills.files.empty()) throw InputError("{}: holds no frames", scenario / kMicroscope);
  if (stream == Stream::microscope) return stills;
  bool has_any = false;
  for (auto& [number, file] : stills.files) {
    file = find_frame_file(scenario, fido::get_image_path(stream, get_frame_id(file)));
    has_any = has_any || !file.empty();
  }
  if (!has_any) stills.files.clear();
  return stills;
}

bool is_fido_stream_mirrored(const fs::path& scenario, Stream stream) {
  const Json metadata = read_scenario_metadata(scenario);
  // Exports of earlier releases kept Vitreo's orientation.
  return stream == Stream::oct_along && (metadata.empty() || metadata.contains("fps"));
}

double fido_um_per_row(const fs::path& scenario, int rows) {
  return read_positive_number(scenario, "oct_um_per_row").value_or(fido::kScanDepthUm / rows);
}

double read_fido_um_per_column(const fs::path& scenario) {
  return read_positive_number(scenario, "oct_um_per_column").value_or(kMissing);
}

void add_fido_annotations(Sequence& sequence, const fs::path& scenario, const Pictures& pictures) {
  const Stills stills = fido_stills(scenario, Stream::microscope);
  const Stills scans = fido_stills(scenario, Stream::oct_along);
  const std::vector<int64_t> numbers = stills.sampled(sequence.fps);
  const ImageShape shape = pictures.streams.at(Stream::microscope);
  std::vector<double> x_px(numbers.size(), kMissing);
  std::vector<double> y_px = x_px;
  std::vector<double> distance_um = x_px;
  std::vector<double> distance = x_px;
  std::vector<double> has_scans = x_px;
  parallel_for(numbers.size(), [&](size_t i) {
    const auto [x, y, um] = read_ground_truth(
        find_frame_file(scenario, fido::get_numerical_path(get_frame_id(stills.files.at(numbers[i])))));
    const double column = pictures.origin_px[0] + pictures.scale[0] * x;
    const double row = pictures.origin_px[1] + pictures.scale[1] * y;
    if (column >= -0.5 && column <= shape.width - 0.5 && row >= -0.5 && row <= shape.height - 0.5) {
      x_px[i] = column;
      y_px[i] = row;
    }
    distance_um[i] = um;
    distance[i] = scaled_distance(um);
    has_scans[i] = !scans.files.empty() && !scans.files.at(numbers[i]).empty() ? 1 : 0;
  });
  LabelTable& labels = sequence.labels;
  labels.add("distance_um", std::move(distance_um), 2);
  labels.add("distance", std::move(distance), 5);
  labels.add("tip_x_px", std::move(x_px), 2);
  labels.add("tip_y_px", std::move(y_px), 2);
  labels.add("oct_present", std::move(has_scans), 0);
  restore_exported_metadata(sequence, scenario);
}

}  // namespace vitreo
