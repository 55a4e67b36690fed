#include "data/importing/import_folder.h"

#include "core/assets.h"
#include "core/error.h"
#include "core/text.h"
#include "data/annotations/names.h"
#include "data/dataset/format.h"

namespace vitreo {
namespace {

namespace layout = dataset_format;

constexpr size_t kLongestId = 60;

std::string field_of(const StoredSequence& stored, const char* key) {
  return stored.receipt.is_object() ? stored.receipt.value(key, "") : "";
}

std::string place_of(const Material& recording) {
  return sha256(fs::weakly_canonical(fs::absolute(recording.microscope.path)).string());
}

bool is_earlier_form(const StoredSequence& stored, const Material& recording) {
  return field_of(stored, "eye_id") == recording.eye_id || field_of(stored, "source_id") == recording.eye_id;
}

bool is_stored_as(const StoredSequence& stored, const Sequence& sequence, const std::string& key) {
  return stored.intact() && field_of(stored, "pictures") == key &&
         std::ranges::all_of(layout::text_files(sequence), [&](const auto& file) {
           return stored.receipt.at("sha256").at(file.first) == sha256(file.second);
         });
}

}  // namespace

std::pair<std::string, std::string> ids_for(const Material& recording) {
  const std::string& name = recording.microscope.name;
  std::string plain = plain_name(name).substr(0, kLongestId);
  // The number that is left of a name in another script could be taken for another video's.
  if (plain != name && is_whole_number(plain)) plain = "video_" + plain;
  return {plain, (plain.empty() ? "video" : plain) + '-' + sha256(recording.eye_id).substr(0, 8)};
}

ImportFolder::ImportFolder(const fs::path& path, const Sampling& sampling, bool simulated)
    : metadata_(
          {{"made_by", "import"}, {"vitreo_version", version()}, {"simulated", simulated}, {"sampling", sampling}}),
      output_(path, metadata_) {
  fs::create_directories(cache_file(""));
  for (StoredSequence& stored : stored_sequences(path)) {
    const std::string id = stored.folder.filename();
    stored_[id] = std::move(stored);
  }
}

std::string ImportFolder::claim_id(const Material& recording) {
  const auto [plain, hashed] = ids_for(recording);
  const auto is_own = [&](const std::string& id) {
    return stored_.contains(id) && is_earlier_form(stored_.at(id), recording);
  };
  const bool is_free = !plain.empty() && !claimed_.contains(plain) && (!stored_.contains(plain) || is_own(plain));
  const std::string id = is_free && !is_own(hashed) ? plain : hashed;
  claimed_.insert(id);
  for (const auto& [earlier_id, stored] : stored_) {
    if (!is_earlier_form(stored, recording)) continue;
    replaced_.insert(earlier_id);
    for (const AnnotationKind kind : {AnnotationKind::keysteps, AnnotationKind::narration})
      draft(earlier_id, kind).move_to(draft(id, kind));
  }
  return id;
}

std::vector<StoredSequence> ImportFolder::others() const {
  std::vector<StoredSequence> others;
  for (const auto& [id, stored] : stored_) {
    if (!claimed_.contains(id) && !replaced_.contains(id)) others.push_back(stored);
  }
  return others;
}

std::optional<std::pair<fs::path, std::string>> ImportFolder::shard_with(const std::string& key) const {
  if (const fs::path staged = cache_file(key + ".tar"); fs::exists(staged)) return {{staged, ""}};
  for (const auto& [id, stored] : stored_) {
    if (field_of(stored, "pictures") == key && !std::ranges::contains(stored.altered, layout::kShard)) {
      return {{stored.folder / layout::kShard, field_of(stored, "id")}};
    }
  }
  return std::nullopt;
}

void ImportFolder::check_nothing_is_lost(const Material& recording, const std::set<AnnotationKind>& given) const {
  for (const auto& [id, stored] : stored_) {
    if (!stored.intact()) continue;
    const fs::path place = cache_file(id + ".place");
    if (!is_earlier_form(stored, recording)) {
      if (claimed_.contains(id) || replaced_.contains(id) || !fs::exists(place) ||
          read_bytes(place) != place_of(recording))
        continue;
      throw InputError(
          "{}: is not the video that was imported from there; rename it to keep both, or delete {} to replace that one",
          recording.microscope.path, stored.folder);
    }
    for (const std::string kind : read_json(stored.folder / layout::kDetails).value("annotated", Json::array())) {
      if (std::ranges::contains(given, kind, name_of<AnnotationKind>)) continue;
      throw InputError(
          "{}: would lose the {} that it was imported with; give that option again, or delete {} to do without",
          recording.microscope.path, kind, stored.folder);
    }
  }
}

Pictures ImportFolder::pictures_of(const Material& recording) {
  const std::string key = recording.key();
  const fs::path facts = cache_file(key + ".json");
  if (fs::exists(facts) && shard_with(key)) return read_json(facts);
  const fs::path staged = cache_file(key + ".tar");
  try {
    ShardWriter shard(staged);
    Pictures pictures = extract_pictures(recording, metadata_["sampling"], shard);
    write_json(facts, pictures);
    shard.finish();
    return pictures;
  } catch (...) {
    std::error_code ignored;
    fs::remove(partial_path(staged), ignored);
    throw;
  }
}

Draft ImportFolder::draft(const std::string& id, AnnotationKind kind) const {
  return Draft(output_.path() / "drafts" /
               (id + '.' + (kind == AnnotationKind::keysteps ? layout::kKeysteps : layout::kNarration)));
}

void ImportFolder::rescue_edits(const StoredSequence& stored, std::vector<std::string>& notes) const {
  for (const std::string& name : stored.altered) {
    const fs::path file = stored.folder / name;
    if (name == layout::kShard || !fs::is_regular_file(file)) continue;
    const fs::path copy =
        output_.path() / "drafts" /
        fmt::format("{}.edited-{}.{}", stored.folder.filename(), sha256_of_file(file).substr(0, 8), name);
    fs::create_directories(copy.parent_path());
    write_file(copy, read_bytes(file));
    notes.push_back(fmt::format("{} had been changed, and was written again; your version is now {}", file, copy));
  }
}

Change ImportFolder::put(const Sequence& sequence, const Material& recording, std::vector<std::string>& notes) {
  const std::string key = recording.key();
  std::vector<std::string> earlier;
  for (const auto& [id, stored] : stored_) {
    if (id == sequence.id || is_earlier_form(stored, recording)) earlier.push_back(id);
  }
  const bool unchanged = earlier.size() == 1 && is_stored_as(stored_.at(earlier[0]), sequence, key);
  if (!unchanged) {
    if (!earlier.empty()) fs::remove(output_.path() / layout::kManifest);
    for (const std::string& id : earlier) rescue_edits(stored_.at(id), notes);
    const auto [path, id_there] = shard_with(key).value();
    const ShardReader pictures(path);
    const Sequence there{.id = id_there};
    const Json row = {{"name", sequence.details.at("name")}, {"pictures", key}};
    const Json receipt = store_sequence(output_.path(), sequence, row, [&](ShardWriter& shard) {
      for (size_t frame = 0; frame < sequence.frames(); ++frame) {
        for (const auto& [stream, shape] : sequence.streams) {
          shard.add(layout::member_name(sequence, frame, stream),
                    pictures.read(layout::member_name(there, frame, stream)));
        }
        const auto [name, bytes] = labels_member(sequence, frame);
        shard.add(name, bytes);
      }
    });
    for (const std::string& id : earlier) {
      if (id != sequence.id) discard_sequence(stored_.at(id).folder);
      stored_.erase(id);
    }
    stored_[sequence.id] = {layout::sequence_folder(output_.path(), sequence.id), receipt};
  }
  write_file(cache_file(sequence.id + ".place"), place_of(recording));
  fs::remove(cache_file(key + ".tar"));
  return unchanged ? Change::unchanged : earlier.empty() ? Change::added : Change::updated;
}

Json ImportFolder::finish(const PhaseNames& phases) {
  Json rows = Json::array();
  std::vector<std::vector<std::string>> labels;
  for (const auto& [id, stored] : stored_) {
    if (!stored.intact() || field_of(stored, "id") != id) continue;
    rows.push_back(stored.receipt);
    labels.push_back(LabelTable::read_csv(stored.folder / layout::kLabels).texts("phase"));
  }
  if (rows.empty()) return nullptr;
  Json manifest = metadata_;
  manifest.update({{"phases", phases.in_order(labels)}, {"mask_classes", Json::object()}, {"sequences", rows}});
  layout::write_manifest(output_.path(), manifest);
  return manifest;
}

}  // namespace vitreo
