#include "data/spoilt_scans.h"

#include "core/random.h"

namespace vitreo {
namespace {

class SpoiltScans : public SampleSource {
 public:
  SpoiltScans(std::shared_ptr<SampleSource> source, Spoiling spoiling)
      : source_(std::move(source)), spoiling_(spoiling) {}

  size_t size() const override { return source_->size(); }
  std::string id(size_t sequence) const override { return source_->id(sequence); }
  std::string eye_id(size_t sequence) const override { return source_->eye_id(sequence); }
  std::shared_ptr<const Sequence> get_sequence_info(size_t sequence) override {
    return source_->get_sequence_info(sequence);
  }

  Json get_metadata() const override {
    Json about = source_->get_metadata();
    about["scans"] = name_of(spoiling_);
    return about;
  }

  Batch read(std::span<const FrameRef> frames, std::span<const Stream> streams) override {
    std::vector<Stream> scans;
    std::vector<Stream> others;
    for (const Stream stream : streams)
      (stream == Stream::oct_along || stream == Stream::oct_across ? scans : others).push_back(stream);
    Batch batch = source_->read(frames, others);
    const auto key_of = [](FrameRef ref) { return Key().child("sequence", ref.sequence).child("frame", ref.frame); };
    if (spoiling_ == Spoiling::shuffled) {
      std::vector<FrameRef> shuffled(frames.begin(), frames.end());
      for (FrameRef& ref : shuffled) ref.frame = key_of(ref).bits() % get_sequence_info(ref.sequence)->frames();
      batch.merge(source_->read(shuffled, scans));
      return batch;
    }
    for (const Stream stream : scans) {
      for (size_t i = 0; i < frames.size(); ++i) {
        add_to_batch(batch, stream, get_sequence_info(frames[i].sequence)->streams.at(stream), frames.size());
        Random random(key_of(frames[i]).child(name_of(stream)));
        std::ranges::generate(batch[stream].frame(i),
                              [&] { return spoiling_ == Spoiling::noise ? static_cast<uint8_t>(random.bits()) : 0; });
      }
    }
    return batch;
  }

 private:
  std::shared_ptr<SampleSource> source_;
  Spoiling spoiling_;
};

}  // namespace

std::shared_ptr<SampleSource> with_spoilt_scans(std::shared_ptr<SampleSource> source, Spoiling spoiling) {
  return std::make_shared<SpoiltScans>(std::move(source), spoiling);
}

}  // namespace vitreo
