#include "data/dataset/dataset.h"

#include "core/error.h"
#include "core/log.h"
#include "core/parallel/threads.h"
#include "data/dataset/format.h"
#include "data/image.h"

namespace vitreo {

namespace layout = dataset_format;

Dataset::Dataset(fs::path folder) : folder_(std::move(folder)), metadata_(layout::read_manifest(folder_)) {
  rows_ = std::move(metadata_["sequences"]);
  metadata_.erase("sequences");
  metadata_["contents_sha256"] = sha256(rows_.dump());
}

bool Dataset::is_at(const fs::path& path) {
  return fs::exists(path / layout::kManifest) || fs::is_directory(path / "sequences");
}

fs::path Dataset::checked_file(size_t sequence, const char* name) const {
  fs::path path = layout::sequence_folder(folder_, id(sequence)) / name;
  if (rows_.at(sequence).at("sha256").at(name) != sha256_of_file(path)) {
    throw InputError("{}: is truncated or altered (its checksum differs from the manifest's)", path);
  }
  return path;
}

Sequence Dataset::read_sequence(size_t index) const {
  for (const char* name : {layout::kLabels, layout::kNarration, layout::kKeysteps}) checked_file(index, name);
  const fs::path details = checked_file(index, layout::kDetails);
  Sequence sequence = layout::read_sequence(details.parent_path());
  if (sequence.id != id(index) || sequence.eye_id != eye_id(index) || sequence.frames() != frames(index))
    throw InputError("{}: has another id, eye or length than the manifest gives it", details);
  return sequence;
}

std::shared_ptr<const Sequence> Dataset::get_sequence_info(size_t sequence) {
  return sequences_.get(sequence, [&] { return read_sequence(sequence); });
}

std::shared_ptr<const ShardReader> Dataset::shard(size_t sequence) {
  return shards_.get(sequence, [&] { return ShardReader(checked_file(sequence, layout::kShard)); });
}

std::string Dataset::file(size_t sequence, size_t frame, Stream stream) {
  return shard(sequence)->read(layout::member_name(*get_sequence_info(sequence), frame, stream));
}

Batch Dataset::read(std::span<const FrameRef> frames, std::span<const Stream> streams) {
  Batch batch;
  for (const FrameRef& ref : frames) {
    const auto sequence = get_sequence_info(ref.sequence);
    for (const Stream stream : streams) {
      if (!sequence->streams.contains(stream)) {
        throw InputError("{}: sequence {} has no {} stream", folder_, sequence->id, name_of(stream));
      }
      add_to_batch(batch, stream, sequence->streams.at(stream), frames.size());
    }
  }
  parallel_for(frames.size(), [&](size_t i) {
    const auto sequence = get_sequence_info(frames[i].sequence);
    const auto members = shard(frames[i].sequence);
    for (const auto& [stream, images] : batch) {
      const std::string name = layout::member_name(*sequence, frames[i].frame, stream);
      if (!decode_image(members->read(name), images.shape, images.frame(i))) {
        throw InputError("{}: {} is not an image of the stated size", folder_, name);
      }
    }
  });
  return batch;
}

void Dataset::verify_sequence(size_t index) const {
  const Sequence sequence = read_sequence(index);
  const fs::path path = checked_file(index, layout::kShard);
  const ShardReader members(path);
  if (members.size() != sequence.frames() * (sequence.streams.size() + 1))
    throw InputError("{}: holds {} files for {} labelled frames", path, members.size(), sequence.frames());
  for (size_t frame = 0; frame < sequence.frames(); ++frame) {
    for (const auto& [stream, shape] : sequence.streams) {
      const std::string name = layout::member_name(sequence, frame, stream);
      if (!members.contains(name)) throw InputError("{}: lacks {}", path, name);
    }
  }
}

std::vector<std::string> Dataset::verify() {
  std::vector<std::string> problems(size());
  Progress progress("Verifying", size(), "sequences");
  std::mutex mutex;
  parallel_for(size(), [&](size_t index) {
    try {
      verify_sequence(index);
    } catch (const InputError& error) {
      problems[index] = error.what();
    }
    const std::scoped_lock lock(mutex);
    progress.advance();
  });
  std::erase(problems, "");
  return problems;
}

}  // namespace vitreo
