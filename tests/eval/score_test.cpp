#include "eval/score.h"

#include "tests/support/scratch.h"

namespace vitreo {
namespace {

class ScoreFiles : public testing::Test {
 protected:
  Json score(std::string_view truth, std::string_view predicted, const ScoreOptions& options = {}) const {
    return total_of(score_files(scratch.write("truth.txt", truth), scratch.write("predicted.txt", predicted), options))
        .summary();
  }

  double compute_accuracy(std::string_view truth, std::string_view predicted, const ScoreOptions& options = {}) const {
    return score(truth, predicted, options)["phase"]["accuracy"];
  }

  Scratch scratch;
};

TEST_F(ScoreFiles, NamesMatchAsInImport) {
  EXPECT_EQ(compute_accuracy("phase\nCore vitrectomy\nILM-peel\n", "core_vitrectomy\nILM peel\n"), 1);
  EXPECT_EQ(compute_accuracy("1\n1\n2\n", "1.0\n1.000000000000000000e+00\n02\n"), 1);
}

TEST_F(ScoreFiles, NamesAgainstIdsNeedAPhaseMap) {
  EXPECT_THAT(refusal([&] { score("dye\npeel\n", "0\n1\n"); }), HasSubstr("--phase-map"));
  EXPECT_EQ(compute_accuracy("dye\npeel\n", "0\n0\n", {.phase_map = scratch.write("mapping.txt", "0 dye\n1 peel\n")}),
            0.5);
}

TEST_F(ScoreFiles, AFrameNumberIsNotPartOfTheLabel) {
  const Json phase = score("Frame\tPhase\n0\t1\n25\t1\n50\t2\n75\t2\n", "0 1\n25 2\n50 2\n75 2\n")["phase"];
  EXPECT_EQ(phase["accuracy"], 0.75);
  EXPECT_EQ(phase["edit"], 1);
  EXPECT_THAT(refusal([&] { score("0 a\n25 a\n50 b\n", "0 a\n5 a\n10 b\n"); }), HasSubstr("frame 25 in the truth"));
}

TEST_F(ScoreFiles, OnlyAnUpsampledPredictionMayRunPastTheTruth) {
  EXPECT_EQ(compute_accuracy("a\na\nb\n", "### Frame level recognition: ###\na a b b"), 1);
  EXPECT_THAT(refusal([&] { score("a\na\nb\n", "a\na\na\na\nb\nb\n"); }), HasSubstr("the prediction 6"));
}

TEST_F(ScoreFiles, SegmentsAreSampledAtTheFramesOfTheOtherSide) {
  const std::string segments = "start,end,phase\n0,3,a\n3,4,b\n";
  EXPECT_EQ(compute_accuracy(segments, "time_s,phase\n0,a\n1,a\n2,b\n3,b\n"), 0.75);
  EXPECT_EQ(compute_accuracy(segments, "start,end,phase\n0,2,a\n2,4,b\n"), 0.75);
  EXPECT_THAT(refusal([&] { score(segments, "a\na\nb\nb\n"); }), HasSubstr("give --fps"));
  EXPECT_EQ(compute_accuracy(segments, "a\na\nb\nb\n", {.fps = 1}), 0.75);
}

TEST_F(ScoreFiles, VideosArePairedDespiteAffixesAndWithinTables) {
  scratch.write("predicted/pred_video01.txt", "a\nb\n");
  scratch.write("predicted/Video 2.txt", "b\nb\n");
  const fs::path truth =
      scratch.write("truth.csv", "video,frame,phase\nvideo1,0,a\nvideo1,1,b\nvideo2,0,a\nvideo2,1,b\n");
  EXPECT_EQ(total_of(score_files(truth, scratch / "predicted")).summary()["phase"]["accuracy"], 0.75);
}

TEST_F(ScoreFiles, ATipInsideTheRetinaIsInTheFirstBin) {
  const Json distance = score("distance_um\n-300\n100\n500\n", "distance_um\n0\n200\n500\n")["distance"];
  EXPECT_EQ(distance["mae_um_within_1mm"], ((300 + 100) / 2.0 + 0) / 2);
}

}  // namespace
}  // namespace vitreo
