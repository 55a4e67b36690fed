#include "data/dataset/format.h"

#include "core/error.h"
#include "core/sealed_json.h"
#include "data/csv.h"
#include "data/subtitles.h"

namespace vitreo::dataset_format {
namespace {

const std::vector<std::string> kKeystepColumns = {"start_s", "end_s", "phase", "text"};

std::vector<Keystep> read_keysteps(const fs::path& path) {
  const CsvFile file(path, kKeystepColumns);
  std::vector<Keystep> keysteps;
  keysteps.reserve(file.rows());
  for (size_t row = 0; row < file.rows(); ++row) {
    keysteps.push_back({file.number(row, file.required_column("start_s")),
                        file.number(row, file.required_column("end_s")), file.text(row, file.required_column("phase")),
                        file.text(row, file.required_column("text"))});
  }
  return keysteps;
}

bool is_possible(ImageShape shape) {
  constexpr int64_t kMostPixels = int64_t{1} << 30U;  // a volume is one tall picture
  return shape.width > 0 && shape.height > 0 && int64_t{shape.width} * shape.height <= kMostPixels &&
         (shape.channels == 1 || shape.channels == 3) && (shape.bytes_per_channel == 1 || shape.bytes_per_channel == 2);
}

Json take(Json& object, const char* key) {
  Json value = std::move(object.at(key));
  object.erase(key);
  return value;
}

}  // namespace

fs::path sequence_folder(const fs::path& dataset, const std::string& id) {
  if (id.empty() || id.find_first_of(std::string_view("/\\.\0", 4)) != std::string::npos) {
    throw InputError("{}: {:?} cannot be a sequence's id, which has no dot or slash", dataset, id);
  }
  return dataset / "sequences" / id;
}

std::string member_name(const Sequence& sequence, size_t frame, std::string_view suffix) {
  return fmt::format("{}_{:06}.{}", sequence.id, frame, suffix);
}

std::string member_name(const Sequence& sequence, size_t frame, Stream stream) {
  return member_name(sequence, frame, name_of(stream) + '.' + name_of(format_of(sequence, stream)));
}

ImageFormat format_of(const Sequence& sequence, Stream stream) {
  const bool exact = is_mask(stream) || stream == Stream::depth || stream == Stream::oct_volume;
  return exact ? ImageFormat::png : sequence.image_format;
}

std::string keysteps_csv(const std::vector<Keystep>& keysteps) {
  std::string csv = fmt::format("{}\n", fmt::join(kKeystepColumns, ","));
  for (const Keystep& step : keysteps) {
    csv += fmt::format("{},{},{},{}\n", step.start_s, step.end_s, csv_cell(step.phase), csv_cell(step.text));
  }
  return csv;
}

std::map<std::string, std::string> text_files(const Sequence& sequence) {
  Json details = {{"id", sequence.id},
                  {"eye_id", sequence.eye_id},
                  {"abstract", sequence.abstract},
                  {"fps", sequence.fps},
                  {"oct_um_per_row", sequence.oct_um_per_row},
                  {"image_format", name_of(sequence.image_format)},
                  {"streams", Json::object()}};
  for (const auto& [stream, shape] : sequence.streams) {
    details["streams"][name_of(stream)] = {{"width", shape.width},
                                           {"height", shape.height},
                                           {"channels", shape.channels},
                                           {"bits", 8 * shape.bytes_per_channel}};
  }
  details.update(sequence.details);
  return {{kDetails, details.dump(2) + '\n'},
          {kLabels, sequence.labels.to_csv()},
          {kNarration, to_webvtt(sequence.narration)},
          {kKeysteps, keysteps_csv(sequence.keysteps)}};
}

Sequence read_sequence(const fs::path& folder) {
  Sequence sequence;
  Json details = read_json(folder / kDetails);
  try {
    sequence.id = take(details, "id");
    sequence.eye_id = take(details, "eye_id");
    sequence.abstract = take(details, "abstract");
    sequence.fps = take(details, "fps");
    if (const Json spacing = take(details, "oct_um_per_row"); !spacing.is_null()) sequence.oct_um_per_row = spacing;
    sequence.image_format = take(details, "image_format") == "png" ? ImageFormat::png : ImageFormat::jpg;
    const Json streams = take(details, "streams");
    for (const auto& [name, shape] : streams.items()) {
      const auto stream = from_name<Stream>(name);
      if (!stream) throw InputError("{}: names the unknown stream {:?}", folder / kDetails, name);
      sequence.streams[*stream] = {shape.at("width"), shape.at("height"), shape.at("channels"),
                                   shape.at("bits").get<int>() / 8};
      if (!is_possible(sequence.streams[*stream]))
        throw InputError("{}: states an impossible shape for {}", folder / kDetails, name);
    }
    if (!(sequence.fps > 0)) throw InputError("{}: fps must be above 0", folder / kDetails);
  } catch (const Json::exception& error) {
    throw InputError("{}: {}", folder / kDetails, error.what());
  }
  sequence.details = std::move(details);
  sequence.labels = LabelTable::read_csv(folder / kLabels);
  sequence.narration = read_subtitles(folder / kNarration);
  sequence.keysteps = read_keysteps(folder / kKeysteps);
  return sequence;
}

void write_manifest(const fs::path& dataset, const Json& contents) {
  write_sealed_json(dataset / kManifest, kVersion, contents);
}

Json read_manifest(const fs::path& dataset) {
  const fs::path path = dataset / kManifest;
  if (!fs::exists(dataset)) throw InputError("{}: no such dataset", dataset);
  if (!fs::exists(path)) {
    throw InputError(
        "{}: has no {}, so it is {}", dataset, kManifest,
        fs::exists(dataset / "sequences") ? "unfinished; run the command that made it again" : "not a dataset");
  }
  Json manifest = read_sealed_json(path, kVersion, "the manifest of a Vitreo dataset", Seal::required);
  try {
    for (const Json& row : manifest.at("sequences").get_ref<const Json::array_t&>()) {
      sequence_folder(dataset, row.at("id"));
      bool whole = row.at("eye_id").is_string() && row.at("frames").is_number_unsigned();
      for (const char* name : kSequenceFiles) whole = whole && row.at("sha256").contains(name);
      if (!whole) throw InputError("{}: the row of {} is not whole", path, row["id"].dump());
    }
  } catch (const Json::exception& error) {
    throw InputError("{}: {}", path, error.what());
  }
  return manifest;
}

}  // namespace vitreo::dataset_format
