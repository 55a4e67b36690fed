#pragma once

#include "core/cache.h"
#include "data/questions/instructions.h"
#include "data/source/sample_source.h"
#include "data/video/sampling.h"

namespace vitreo {

/// The videos that some records are about, as one source. They may be video files and sequences of any datasets, but
/// not real and simulated ones together. A file's descriptions become its abstract and keysteps.
class Anthology : public SampleSource {
 public:
  /// `sampling` applies to the video files.
  Anthology(std::vector<InstructedVideo> videos, const Sampling& sampling);

  /// Whether a --data argument is a file of records.
  static bool is_at(const fs::path& path);

  size_t size() const override { return videos_.size(); }
  Json get_metadata() const override { return metadata_; }
  std::string id(size_t sequence) const override { return members_.at(sequence).id; }
  std::string eye_id(size_t sequence) const override;
  std::shared_ptr<const Sequence> get_sequence_info(size_t sequence) override;
  Batch read(std::span<const FrameRef> frames, std::span<const Stream> streams) override;
  std::optional<Role> role(size_t sequence) const override { return videos_.at(sequence).role; }

 private:
  struct Member {
    std::shared_ptr<SampleSource> source;
    size_t index = 0;
    std::string id;
  };

  void find_members(const Sampling& sampling);

  std::vector<InstructedVideo> videos_;
  std::vector<Member> members_;
  Json metadata_;
  Cache<size_t, Sequence> sequences_{1024};
};

/// The records that an Anthology gave the sequence, with their clips inside the video. Nothing for any other sequence.
std::optional<std::vector<Instruction>> recorded_instructions(const Sequence& sequence);

}  // namespace vitreo
