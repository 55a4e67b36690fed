#include "core/random.h"
#include "data/fingerprint/copy_detection.h"
#include "tests/support/scratch.h"

namespace vitreo {
namespace {

/// Frames of noise at 5 a second. Frame i depends only on `seed` and i.
VideoFingerprint make_noise_video(uint64_t seed, size_t first, size_t end) {
  VideoFingerprint video{fmt::format("video{}-{}", seed, first), false, 5, {}};
  for (size_t frame = first; frame < end; ++frame) {
    Random random(Key(seed).child("frame", frame));
    std::ranges::generate(video.frames.emplace_back().samples, [&] { return static_cast<uint8_t>(random.bits()); });
  }
  return video;
}

VideoFingerprint concatenate(VideoFingerprint start, const VideoFingerprint& rest) {
  start.frames.append_range(rest.frames);
  return start;
}

TEST(Fingerprints, HalfOfTheShorterVideoMustBeInTheLonger) {
  const VideoFingerprint whole = make_noise_video(1, 0, 1000);
  EXPECT_TRUE(are_copies(whole, make_noise_video(1, 611, 631)));
  EXPECT_TRUE(are_copies(make_noise_video(1, 940, 1040), whole));
  EXPECT_FALSE(are_copies(make_noise_video(1, 960, 1060), whole));
  EXPECT_TRUE(are_copies(make_noise_video(1, 7, 8), whole));
  EXPECT_FALSE(are_copies(make_noise_video(2, 0, 1000), whole));
}

TEST(Fingerprints, ASharedIntroOrBlackFramesMakeNoCopy) {
  const VideoFingerprint intro = make_noise_video(0, 0, 40);
  const VideoFingerprint black{"black", false, 5, std::vector<FrameSignature>(300)};
  for (const VideoFingerprint& start : {intro, black}) {
    const VideoFingerprint first = concatenate(start, make_noise_video(1, 0, 60));
    EXPECT_FALSE(are_copies(first, concatenate(start, make_noise_video(2, 0, 60)))) << start.eye_id;
    EXPECT_TRUE(are_copies(first, first)) << start.eye_id;
  }
}

TEST(Fingerprints, ClipsOfOneVideoFormOneGroup) {
  const std::array videos = {make_noise_video(1, 60, 90), make_noise_video(2, 0, 30), make_noise_video(1, 10, 40),
                             make_noise_video(1, 5, 100)};
  const std::map<std::string, std::string> expected = {
      {"video1-10", "video1-10"}, {"video1-5", "video1-10"}, {"video1-60", "video1-10"}};
  EXPECT_EQ(group_copies(std::array{&videos[0], &videos[1], &videos[2], &videos[3]}), expected);
}

TEST(Fingerprints, SurviveSerialization) {
  const std::vector videos = {make_noise_video(1, 0, 3), VideoFingerprint{"scans only", true, 2, {}}};
  const std::string bytes = serialize_fingerprints(videos);
  EXPECT_TRUE(parse_fingerprints(bytes, "file") == videos);
  EXPECT_THAT(refusal([&] { parse_fingerprints(bytes.substr(0, 100), "file"); }), testing::StartsWith("file: "));
}

}  // namespace
}  // namespace vitreo
