#include "data/dataset/writer.h"

#include "core/assets.h"
#include "core/error.h"
#include "core/log.h"
#include "core/output_folder.h"
#include "core/parallel/threads.h"
#include "core/ranks.h"
#include "data/dataset/format.h"
#include "data/dataset/store.h"
#include "data/image.h"

namespace vitreo {
namespace {

namespace layout = dataset_format;

constexpr size_t kChunkBytes = size_t{8} << 20U;
constexpr size_t kChunkFrames = 16;

/// The manifest rows of the sequences that are already in place and intact, by index.
std::map<size_t, Json> finished_sequences(const fs::path& dataset) {
  std::map<size_t, Json> finished;
  for (const StoredSequence& stored : stored_sequences(dataset)) {
    if (stored.intact()) {
      finished[stored.receipt.at("index")] = stored.receipt;
    } else {
      log("{}: is damaged; making that sequence again", stored.folder);
    }
  }
  return finished;
}

void add_frames(SampleSource& source, size_t index, const Sequence& sequence, ShardWriter& shard, size_t chunks_ahead,
                const std::function<void(size_t)>& count_frames) {
  size_t frame_bytes = 1;
  for (const auto& [stream, shape] : sequence.streams) frame_bytes += shape.bytes();
  const size_t chunk = std::clamp<size_t>(kChunkBytes / frame_bytes, 1, kChunkFrames);
  const auto frames_of = [&](size_t i) {
    return frame_range(index, i * chunk, std::min((i + 1) * chunk, sequence.frames()));
  };
  prefetch_ordered(
      0, (sequence.frames() + chunk - 1) / chunk, chunks_ahead,
      [&](size_t i) { return encode_frames(source, frames_of(i)); },
      [&](size_t i, const auto& members) {
        for (const auto& [name, bytes] : members) shard.add(name, bytes);
        count_frames(frames_of(i).size());
      });
}

}  // namespace

std::vector<std::pair<std::string, std::string>> encode_frames(SampleSource& source, std::span<const FrameRef> frames) {
  const auto sequence = source.get_sequence_info(frames.front().sequence);
  std::vector<Stream> streams;
  streams.reserve(sequence->streams.size());
  for (const auto& [stream, shape] : sequence->streams) streams.push_back(stream);
  const Batch batch = source.read(frames, streams);

  std::vector<std::pair<std::string, std::string>> members;
  for (size_t i = 0; i < frames.size(); ++i) {
    const size_t frame = frames[i].frame;
    for (const auto& [stream, images] : batch) {
      members.emplace_back(layout::member_name(*sequence, frame, stream),
                           encode_image(images.frame(i), images.shape, layout::format_of(*sequence, stream)));
    }
    members.push_back(labels_member(*sequence, frame));
  }
  return members;
}

void write_dataset(SampleSource& source, const fs::path& folder, size_t expected_frames) {
  Json manifest = {{"vitreo_version", version()}};
  manifest.update(source.get_metadata());
  manifest["sequences"] = source.size();
  const auto output = claim_for_all_ranks(folder, manifest);

  using Rows = std::map<size_t, Json>;
  Rows rows = Json::parse(ranks::gather(Json(output ? finished_sequences(folder) : Rows()).dump())[0]);
  size_t frames_done = 0;
  for (const auto& [index, row] : rows) frames_done += row.at("frames").get<size_t>();
  std::vector<size_t> missing;
  for (size_t index = 0, dealt = 0; index < source.size(); ++index) {
    if (!rows.contains(index) && std::cmp_equal(dealt++ % ranks::get_world_size(), ranks::get_rank()))
      missing.push_back(index);
  }
  if (!rows.empty()) log("{}: {} of {} sequences are already there", folder, rows.size(), source.size());

  Progress progress("Writing", expected_frames, "frames", frames_done);
  std::mutex mutex;
  const auto count_frames = [&](size_t frames) {
    const std::scoped_lock lock(mutex);
    progress.advance(frames * ranks::get_world_size());
  };
  Rows made;
  // Sequences are made side by side, since physics takes one core each. Cores that are left share out the frames.
  const size_t chunks_ahead = std::max<size_t>(get_thread_budget() / std::max<size_t>(missing.size(), 1), 1);
  parallel_for(missing.size(), [&](size_t i) {
    const auto sequence = source.get_sequence_info(missing[i]);
    Json row = store_sequence(
        folder, *sequence, {{"index", missing[i]}, {"renderer", source.renderer()}},
        [&](ShardWriter& shard) { add_frames(source, missing[i], *sequence, shard, chunks_ahead, count_frames); });
    const std::scoped_lock lock(mutex);
    made[missing[i]] = std::move(row);
  });

  for (const std::string& some : ranks::gather(Json(made).dump())) rows.merge(Json::parse(some).get<Rows>());
  manifest["sequences"] = Json::array();
  for (auto& [index, row] : rows) {
    row.erase("index");
    manifest["sequences"].push_back(std::move(row));
  }
  if (output) layout::write_manifest(folder, manifest);
  ranks::barrier();
}

}  // namespace vitreo
