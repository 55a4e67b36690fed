#include "data/dataset/store.h"

#include "core/error.h"
#include "core/heap.h"
#include "core/parallel/threads.h"
#include "data/dataset/format.h"

namespace vitreo {
namespace {

namespace layout = dataset_format;

constexpr const char* kReceipt = ".receipt.json";
constexpr const char* kDiscarded = ".discarded";

void check(StoredSequence& stored) {
  try {
    stored.receipt = read_json(stored.folder / kReceipt);
  } catch (const InputError&) {
    stored.receipt = nullptr;
  }
  for (const char* name : layout::kSequenceFiles) {
    const fs::path file = stored.folder / name;
    const Json::json_pointer checksum(fmt::format("/sha256/{}", name));
    if (!stored.receipt.contains(checksum) || !fs::is_regular_file(file) ||
        stored.receipt[checksum] != sha256_of_file(file)) {
      stored.altered.emplace_back(name);
    }
  }
}

}  // namespace

std::vector<StoredSequence> stored_sequences(const fs::path& dataset) {
  std::vector<StoredSequence> sequences;
  fs::create_directories(dataset / "sequences");
  for (const auto& entry : fs::directory_iterator(dataset / "sequences")) {
    if (entry.path().filename().string().starts_with('.') && entry.path().extension() == kDiscarded)
      fs::remove_all(entry);
    if (entry.is_directory() && !entry.path().filename().string().starts_with('.')) sequences.push_back({entry.path()});
  }
  std::ranges::sort(sequences, {}, &StoredSequence::folder);
  parallel_for(sequences.size(), [&](size_t i) { check(sequences[i]); });
  return sequences;
}

void discard_sequence(const fs::path& folder) {
  if (!fs::exists(folder)) return;
  const fs::path hidden = folder.parent_path() / ('.' + folder.filename().string() + kDiscarded);
  fs::rename(folder, hidden);
  fs::remove_all(hidden);
}

Json store_sequence(const fs::path& dataset, const Sequence& sequence, Json row,
                    const std::function<void(ShardWriter&)>& add_frames) {
  const fs::path folder = layout::sequence_folder(dataset, sequence.id);
  const fs::path partial = partial_path(folder);
  fs::remove_all(partial);
  fs::create_directory(partial);
  ShardWriter shard(partial / layout::kShard);
  add_frames(shard);
  shard.finish();
  for (const auto& [name, text] : layout::text_files(sequence)) write_file(partial / name, text);

  row.update({{"id", sequence.id}, {"eye_id", sequence.eye_id}, {"frames", sequence.frames()}});
  if (sequence.details.contains("source_id")) row["source_id"] = sequence.details["source_id"];
  for (const char* name : layout::kSequenceFiles) row["sha256"][name] = sha256_of_file(partial / name);
  write_json(partial / kReceipt, row);
  discard_sequence(folder);
  publish(partial, folder);
  tidy_heap();
  return row;
}

std::pair<std::string, std::string> labels_member(const Sequence& sequence, size_t frame) {
  return {layout::member_name(sequence, frame, "json"), sequence.labels.row_json(frame).dump()};
}

}  // namespace vitreo
