// A run answers only with what it has learnt, and says which inputs it does not use.
#include "data/label_table.h"
#include "tests/support/commands.h"
#include "tests/support/media.h"

namespace vitreo {
namespace {

class Capabilities : public Commands {
 protected:
  std::vector<double> read_column(const fs::path& name, const char* column) const {
    return LabelTable::read_csv(scratch / name).numbers(column);
  }
};

TEST_F(Capabilities, AHeadWithoutLabelsGivesNothingAfterFineTuningOrInEval) {
  succeed("generate" + kShort + "--out labelled --sequences 3");
  const std::string unsupervised = kBrief +
                                   "--data labelled --set stage_a.supervision=0 --set stage_b.supervision=0 "
                                   "--set stage_c.regression=0 --set stage_c.oct_dropout=1 ";
  succeed("train --out parent" + unsupervised);
  succeed("train --out child --set stage_a.from=parent --set stage_b.from=parent --set stage_c.from=parent" +
          unsupervised);
  const Json metrics = read_json(scratch / "child/metrics.json");
  EXPECT_TRUE(metrics["microscope"].contains("phase"));
  EXPECT_FALSE(metrics["microscope"].contains("distance"));
  EXPECT_FALSE(metrics["microscope"].contains("jaw_closure"));
  EXPECT_FALSE(metrics.contains("microscope_oct"));

  EXPECT_THAT(run("predict child labelled --out out").err, HasSubstr("the run was trained without B-scans"));
  for (const char* column : {"distance_um", "raw_distance_um", "jaw_closure"})
    EXPECT_THAT(read_column("out/seq00000.csv", column), testing::Each(testing::IsNan())) << column;
}

TEST_F(Capabilities, ANewRunTakesScansOfAnySizeAndNamesWhatItCannotUse) {
  succeed("train --out run --set 'data={train_sequences: 2, test_sequences: 1}' --set scene.procedure.duration_s=5" +
          kBrief);
  succeed("generate" + kShort + "--out deep --set 'oct={size: [100, 300], depth_mm: 5, width_mm: 2}'");
  EXPECT_THAT(run("eval run --data deep --out deep_scores").err, testing::Not(HasSubstr("not used")));
  EXPECT_TRUE(read_json(scratch / "deep_scores/metrics.json").contains("microscope_oct"));

  succeed("generate" + kShort + "--out lone --set 'output.streams=[microscope, oct_along]'");
  EXPECT_THAT(run("predict run lone --out out").err, HasSubstr("there is no oct_across stream"));
  EXPECT_THAT(read_text(scratch / "out/seq00000.html"), HasSubstr("there is no oct_across stream"));
  succeed("eval run --data lone --out lone_scores");
  EXPECT_THAT(read_text(scratch / "lone_scores/report.html"), HasSubstr("there is no oct_across stream"));

  const Result result = run("search run lone 'the zebra'");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("does not know these words: zebra\n"));
  EXPECT_EQ(run("search run lone 'zebra giraffe'").status, 2);
}

TEST_F(Capabilities, AStoredRunAnswersFromTheMicroscopeOnScansOfAnotherSize) {
  fs::copy("tests/fixtures/format1/run", scratch / "run");
  succeed("generate" + kShort + "--out large --set 'oct.size=[128, 128]'");
  succeed("generate" + kShort + "--out none --set 'oct.size=[128, 128]' --set 'output.streams=[microscope]'");
  EXPECT_THAT(run("predict run large --out with").err,
              HasSubstr("their size is [128, 128], but the run knows only [16, 32], [48, 96]"));
  succeed("predict run none --out without");
  EXPECT_EQ(read_text(scratch / "with/seq00000.csv"), read_text(scratch / "without/seq00000.csv"));
}

TEST_F(Capabilities, PresenceHeadsCanBeAddedToAStoredRunWhichThenAbstainsOnBlackFrames) {
  fs::copy("tests/fixtures/format1/run", scratch / "stored");
  succeed(
      "train stored/config.yaml --out run --set presence.steps=100 --set 'stage_a={from: stored, steps: 0}' "
      "--set 'stage_b={from: stored, steps: 0}' --set 'stage_c={from: stored, steps: 0, online: false}' "
      "--set scene.procedure.duration_s=8");
  fs::create_directory(scratch / "videos");
  ffmpeg(scratch, "-f lavfi -i color=black:s=64x64:d=2 videos/black.mp4");
  succeed("generate" + kShort + "--out peel --seed 5 --set procedure.phases=membrane_peeling");
  succeed("predict run videos --out out");
  succeed("predict run peel --out out");
  EXPECT_THAT(LabelTable::read_csv(scratch / "out/black.csv").texts("phase"), testing::Each(""));
  EXPECT_THAT(read_column("out/black.csv", "distance_um"), testing::Each(testing::IsNan()));
  EXPECT_THAT(read_column("out/seq00000.csv", "in_domain_confidence"), testing::Each(testing::Gt(0.5)));
  EXPECT_EQ(succeed("search run videos forceps"), "");
}

}  // namespace
}  // namespace vitreo
