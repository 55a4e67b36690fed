#include "data/speech/audio_reader.h"
#include "tests/support/media.h"

namespace vitreo {
namespace {

TEST(Audio, SoundThatStartsLateKeepsItsPlaceOnThePlayersClock) {
  const Scratch scratch;
  ffmpeg(scratch, counting_video("5", 4) +
                      "-itsoffset 2 -f lavfi -i sine=d=1:r=44100 -ac 2 -c:a pcm_s16le -output_ts_offset 5 late.mkv");
  AudioReader audio(scratch / "late.mkv");
  std::vector<float> samples;
  while (audio.fill(samples, samples.size() + 5000)) {
  }
  const auto first = std::ranges::find_if(samples, [](float sample) { return std::abs(sample) > 0.01F; });
  EXPECT_NEAR(static_cast<double>(first - samples.begin()) / AudioReader::kRate, 2, 0.01);
  EXPECT_NEAR(static_cast<double>(samples.size()) / AudioReader::kRate, 3, 0.01);
}

}  // namespace
}  // namespace vitreo
