#pragma once

#include "core/cache.h"
#include "data/dataset/shard.h"
#include "data/source/sample_source.h"

namespace vitreo {

/// A stored dataset. Each file is checked against its checksum when first read; damage is an InputError.
class Dataset : public SampleSource {
 public:
  explicit Dataset(fs::path folder);

  /// Whether `path` is a dataset's folder, finished or not.
  static bool is_at(const fs::path& path);

  size_t size() const override { return rows_.size(); }
  Json get_metadata() const override { return metadata_; }
  std::string id(size_t sequence) const override { return rows_.at(sequence).at("id"); }
  std::string eye_id(size_t sequence) const override { return rows_.at(sequence).at("eye_id"); }
  std::shared_ptr<const Sequence> get_sequence_info(size_t sequence) override;
  Batch read(std::span<const FrameRef> frames, std::span<const Stream> streams) override;

  /// Without the cost of describing the sequence.
  size_t frames(size_t sequence) const { return rows_.at(sequence).at("frames"); }

  /// A picture's JPEG or PNG file, as it is stored.
  std::string file(size_t sequence, size_t frame, Stream stream);

  /// The name of the video that a sequence was imported from; otherwise its id.
  std::string name(size_t sequence) const { return rows_.at(sequence).value("name", id(sequence)); }

  /// Checks every file, and that each shard holds exactly its frames. Returns one line for each damaged sequence.
  std::vector<std::string> verify();

 private:
  fs::path checked_file(size_t sequence, const char* name) const;
  std::shared_ptr<const ShardReader> shard(size_t sequence);
  Sequence read_sequence(size_t index) const;
  void verify_sequence(size_t index) const;

  fs::path folder_;
  Json metadata_;
  Json rows_;
  Cache<size_t, Sequence> sequences_{1024};
  Cache<size_t, ShardReader> shards_{1024};
};

}  // namespace vitreo
