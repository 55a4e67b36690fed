#include "app/commands/generate.h"

#include "core/log.h"
#include "core/parallel/threads.h"
#include "data/dataset/writer.h"
#include "sim/scene.h"
#include "sim/simulator.h"

namespace vitreo {

void generate(const GenerateOptions& options) {
  Simulator simulator(load_scene(options.scene), options.seed, options.sequences);
  write_dataset(simulator, options.out, simulator.expected_frames());
}

GenerateEstimate estimate_generate(const GenerateOptions& options) {
  constexpr size_t kSampledSequences = 3;
  constexpr size_t kSampledFrames = 16;
  constexpr double kTarBytesPerMember = 768;  // its header, and on average half a block of padding
  const Config scene = load_scene(options.scene);
  Simulator sample(scene, options.seed, kSampledSequences + 1);
  encode_frames(sample, frame_range(0, 0, 1));  // compiles the shaders

  double sequence_s = 0;
  double frame_s = 0;
  std::atomic<double> frame_bytes = 0;
  for (size_t index = 1; index <= kSampledSequences; ++index) {
    const Stopwatch new_eye;
    const auto sequence = sample.get_sequence_info(index);
    encode_frames(sample, frame_range(index, 0, 1));
    sequence_s += new_eye.seconds() / kSampledSequences;

    const auto frames =
        frame_range(index, 0, sequence->frames(), std::max<size_t>(sequence->frames() / kSampledFrames, 1));
    const auto count = static_cast<double>(frames.size() * kSampledSequences);
    const Stopwatch rendering;
    parallel_for((frames.size() + 3) / 4, [&](size_t i) {
      for (const auto& [name, bytes] :
           encode_frames(sample, std::span(frames).subspan(4 * i, std::min<size_t>(4, frames.size() - 4 * i)))) {
        frame_bytes += (static_cast<double>(bytes.size()) + kTarBytesPerMember) / count;
      }
    });
    frame_s += rendering.seconds() / count;
  }
  const size_t frames = Simulator(scene, options.seed, options.sequences).expected_frames();
  return {frames, static_cast<double>(frames) * frame_s + static_cast<double>(options.sequences) * sequence_s,
          static_cast<double>(frames) * frame_bytes};
}

}  // namespace vitreo
