#pragma once

#include <atomic>
#include <cstdio>

#include "core/cache.h"
#include "core/files.h"
#include "data/source/sample_source.h"
#include "data/video/sampling.h"

namespace vitreo {

/// Video files as a source, with the frames and eye ids that importing them would give. Each is decoded once, when it
/// is first read, into a temporary file that has no name and so goes with the process.
class VideoFiles : public SampleSource {
 public:
  VideoFiles(std::vector<fs::path> files, const Sampling& sampling);

  size_t size() const override { return files_.size(); }
  Json get_metadata() const override;
  std::string id(size_t sequence) const override;
  std::string eye_id(size_t sequence) const override { return eye_ids_.at(sequence); }
  std::shared_ptr<const Sequence> get_sequence_info(size_t sequence) override;
  Batch read(std::span<const FrameRef> frames, std::span<const Stream> streams) override;

 private:
  struct Spooled {
    off_t offset;
    size_t bytes;
  };

  std::shared_ptr<const std::vector<Spooled>> spooled(size_t sequence);

  std::vector<fs::path> files_;
  std::vector<std::string> eye_ids_;
  Sampling sampling_;
  Cache<size_t, Sequence> sequences_{files_.size()};
  Cache<size_t, std::vector<Spooled>> pictures_{files_.size()};
  std::unique_ptr<FILE, int (*)(FILE*)> spool_;
  std::atomic<off_t> spool_end_ = 0;
};

}  // namespace vitreo
