#include <gmock/gmock.h>

#include "data/fingerprint/copy_detection.h"
#include "sim/scene.h"
#include "sim/simulator.h"

namespace vitreo {
namespace {

/// Operations that differ as little as the simulator allows, as if they had been imported from video files.
std::vector<VideoFingerprint> fingerprint_nominal_eyes(const std::string& procedure, int noise_seed, size_t count) {
  Simulator simulator(
      load_scene({"tiny",
                  {"randomize={anatomy: off, lighting: off, camera: off, instruments: off, oct: off, surgeon: off}",
                   "microscope.size=[64, 64]", procedure, fmt::format("output.noise_seed={}", noise_seed)}}),
      0, count);
  std::vector<VideoFingerprint> fingerprints;
  for (size_t index = 0; index < count; ++index) {
    VideoFingerprint& fingerprint = fingerprints.emplace_back(compute_fingerprint(simulator, index));
    fingerprint.is_generated = false;
    fingerprint.eye_id = fmt::format("video{}-{}", noise_seed, index);
  }
  return fingerprints;
}

TEST(Lookalikes, EyesOfOneSceneAreNotCopiesButAnotherRecordingOfOneIs) {
  for (const char* procedure : {"procedure.duration_s=10", "procedure={kind: survey, duration_s: 8}",
                                "procedure={phases: membrane_peeling, duration_s: 8}"}) {
    std::vector<VideoFingerprint> videos = fingerprint_nominal_eyes(procedure, 0, 16);
    videos.append_range(fingerprint_nominal_eyes(procedure, 1, 1));
    std::vector<const VideoFingerprint*> pointers(videos.size());
    std::ranges::transform(videos, pointers.begin(), [](const VideoFingerprint& video) { return &video; });
    const std::map<std::string, std::string> expected = {{"video0-0", "video0-0"}, {"video1-0", "video0-0"}};
    EXPECT_EQ(group_copies(pointers), expected) << procedure;
  }
}

}  // namespace
}  // namespace vitreo
