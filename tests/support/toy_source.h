#pragma once

#include <atomic>

#include "core/error.h"
#include "core/random.h"
#include "data/source/sample_source.h"

namespace vitreo {

/// Videos whose labels can be read from their pixels by construction: the phase is a colour, the jaw closure is the
/// brightness of a square at the tip, and the distance is the gap between two lines of the B-scans.
class ToySource : public SampleSource {
 public:
  static constexpr size_t kFrames = 24;
  static constexpr int kSide = 64;
  static constexpr int kScanSide = 32;
  static constexpr double kUmPerRow = 50;

  explicit ToySource(size_t sequences, uint64_t seed = 0) : sequences_(sequences), seed_(seed) {}

  /// `read` fails once this many frames have been read.
  std::atomic<long> frames_until_failure = std::numeric_limits<long>::max();

  bool is_marked_simulated = true;

  /// A rollout is a call of `get_sequence_info`, and its result is live until it is destroyed.
  std::atomic<long> rollout_count = 0;
  std::atomic<long> max_live_sequence_count = 0;
  std::atomic<long> read_count = 0;
  std::atomic<long> read_frame_count = 0;

  size_t size() const override { return sequences_; }
  Json get_metadata() const override {
    return {{"simulated", is_marked_simulated}, {"seed", seed_}, {"phases", phases()}};
  }
  std::string id(size_t sequence) const override { return fmt::format("toy{}", sequence); }
  std::string eye_id(size_t sequence) const override { return fmt::format("eye{}-{}", seed_, sequence); }
  static std::vector<std::string> phases() { return {"red", "green", "blue"}; }

  std::shared_ptr<const Sequence> get_sequence_info(size_t index) override {
    Sequence sequence{id(index), eye_id(index), 2, kUmPerRow};
    sequence.streams = {{Stream::microscope, {kSide, kSide, 3}},
                        {Stream::oct_along, {kScanSide, kScanSide}},
                        {Stream::oct_across, {kScanSide, kScanSide}}};
    sequence.image_format = ImageFormat::png;
    sequence.abstract = "A toy, \"quoted\".";
    std::map<std::string, std::vector<double>> numbers;
    std::vector<std::string> names;
    for (size_t frame = 0; frame < kFrames; ++frame) {
      const Truth truth = truth_of({index, frame});
      const double time_s = static_cast<double>(frame) / 2;
      names.push_back(phases()[truth.phase]);
      const std::map<std::string, double> row = {{"frame", frame},
                                                 {"time_s", time_s},
                                                 {"jaw_closure", truth.jaw},
                                                 {"tip_x_px", truth.x},
                                                 {"tip_y_px", truth.y},
                                                 {"oct_tip_row", truth.tip_row},
                                                 {"oct_surface_row", truth.surface_row},
                                                 {"distance_um", (truth.surface_row - truth.tip_row) * kUmPerRow}};
      for (const auto& [name, value] : row) numbers[name].push_back(value);
      if (frame % 4 != 0) continue;
      sequence.narration.push_back({time_s, time_s + 1.5, "It is <" + names.back() + "> & bright."});
      sequence.keysteps.push_back({time_s, time_s + 1.5, names.back(), "=All turns " + names.back() + ", slowly"});
    }
    for (auto& [name, values] : numbers) sequence.labels.add(name, std::move(values), 3);
    sequence.labels.add("phase", names);
    ++rollout_count;
    max_live_sequence_count = std::max<long>(max_live_sequence_count, live_token_.use_count());
    const auto owner = std::make_shared<std::pair<Sequence, std::shared_ptr<int>>>(std::move(sequence), live_token_);
    return {owner, &owner->first};
  }

  Batch read(std::span<const FrameRef> frames, std::span<const Stream> streams) override {
    ++read_count;
    read_frame_count += std::ssize(frames);
    frames_until_failure -= std::ssize(frames);
    if (frames_until_failure < 0) throw Failure("the toy source broke down");
    Batch batch;
    for (const Stream stream : streams) {
      add_to_batch(batch, stream,
                   stream == Stream::microscope ? ImageShape{kSide, kSide, 3} : ImageShape{kScanSide, kScanSide},
                   frames.size());
      for (size_t i = 0; i < frames.size(); ++i)
        paint(truth_of(frames[i]), batch[stream].shape, batch[stream].frame(i));
    }
    return batch;
  }

 private:
  struct Truth {
    size_t phase;
    float jaw;
    int x, y, tip_row, surface_row;
  };

  Truth truth_of(FrameRef ref) const {
    const Key video = Key(seed_).child("video", ref.sequence);
    Random random(video.child("frame", ref.frame));
    const auto between = [&](int low, int high) { return low + static_cast<int>(random.index(high - low)); };
    return {Random(video.child("phase", ref.frame / 8)).index(3),
            random.uniform(),
            between(12, 52),
            between(12, 52),
            between(2, 18),
            between(20, 30)};
  }

  static void paint(const Truth& truth, ImageShape shape, std::span<uint8_t> pixels) {
    for (int i = 0; i < std::ssize(pixels); ++i) {
      const int x = i / shape.channels % shape.width;
      const int y = i / shape.channels / shape.width;
      if (shape.channels == 1) {
        pixels[i] = y == truth.tip_row ? 255 : (y >= truth.surface_row ? 140 : 20);
      } else if (std::abs(x - truth.x) < 5 && std::abs(y - truth.y) < 5) {
        pixels[i] = static_cast<uint8_t>(y < truth.y ? 255 : 255 * truth.jaw);
      } else {
        pixels[i] = static_cast<size_t>(i % 3) == truth.phase ? 120 : 40;
      }
    }
  }

  size_t sequences_;
  uint64_t seed_;
  std::shared_ptr<int> live_token_ = std::make_shared<int>();
};

}  // namespace vitreo
