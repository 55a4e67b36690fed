#include "data/label_table.h"
#include "data/video/video_reader.h"
#include "tests/support/commands.h"
#include "tests/support/media.h"

namespace vitreo {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

class Predicting : public Commands {
 protected:
  LabelTable table(const fs::path& name) const { return LabelTable::read_csv(scratch / name); }
};

TEST_F(Predicting, AVideoGetsATableAPageAndAnOverlay) {
  succeed("train --out run --set 'data={train_sequences: 2, test_sequences: 1}' --set scene.procedure.duration_s=5" +
          kBrief);
  fs::create_directory(scratch / "videos");
  succeed("preview" + kShort + "--out 'videos/<b>1.2.mp4'");
  const Result result = run("predict run videos --out out --overlay");
  EXPECT_EQ(result.out, "out/<b>1.2.html\n");
  EXPECT_THAT(result.err, HasSubstr("validated on simulated data only"));
  EXPECT_EQ(table("out/<b>1.2.csv").rows(), 25);
  EXPECT_EQ(table("out/<b>1.2.csv").number("time_s", 24), 4.8);
  EXPECT_THAT(read_text(scratch / "out/<b>1.2.html"),
              testing::AllOf(HasSubstr("not a medical device"), testing::Not(HasSubstr("<b>"))));
  EXPECT_NEAR(VideoReader(scratch / "out/<b>1.2.mp4", {}).duration_s(), 5, 0.01);

  scratch.write("videos/broken.mp4", "not a video");
  fs::create_symlink("nowhere", scratch / "videos/gone.mp4");
  const Result partly = run("predict run videos --out online --online --fps 2");
  EXPECT_EQ(partly.status, 2);
  EXPECT_THAT(partly.err, testing::AllOf(HasSubstr("broken.mp4"), HasSubstr("gone.mp4")));
  EXPECT_EQ(table("online/<b>1.2.csv").rows(), 10);
  expect_one_line(run("predict run 'videos/<b>1.2.mp4' --out out --online"), 2, "other settings");

  const Json moments = Json::parse(succeed("search run 'videos/<b>1.2.mp4' 'the forceps grasp' --json --top 1"));
  ASSERT_EQ(moments.size(), 1);
  EXPECT_LT(moments[0]["start_s"], moments[0]["end_s"]);
  EXPECT_LE(moments[0]["end_s"], 5.001);
}

TEST_F(Predicting, ARunGivesOnlyWhatItHasLearntAndScoreReadsItsFolder) {
  fs::create_directories(scratch / "videos/more");
  ffmpeg(scratch, counting_video("10", 3) + "'videos/Case 1.mp4'");
  ffmpeg(scratch, counting_video("10", 4) + "-vf negate videos/more/case2.mp4");
  scratch.write("phases.csv", "video,start_s,phase\nCase 1,0,in\nCase 1,2,out\ncase2,0,in\n");
  succeed("import videos --phases phases.csv --out data");
  succeed("train --data data --out run" + kBrief);
  succeed("predict run videos --out out --overlay --fps 10/2");
  EXPECT_THAT(table("out/case2.csv").texts("phase"), testing::Each(testing::AnyOf("in", "out")));
  for (const char* column : {"distance_um", "jaw_closure"}) {
    EXPECT_TRUE(table("out/case2.csv").has(column));
    EXPECT_THAT(table("out/case2.csv").numbers(column), testing::Each(testing::IsNan()));
  }
  EXPECT_THAT(succeed("score data out --json"), HasSubstr("mean_f1"));

  fs::permissions(scratch / "videos/more", fs::perms::none);
  const Result locked = run("predict run videos --out some", with_fault("WITHOUT_PRIVILEGES=1"));
  fs::permissions(scratch / "videos/more", fs::perms::owner_all);
  EXPECT_EQ(locked.status, 2);
  EXPECT_THAT(locked.err, HasSubstr("more: Permission denied"));
  EXPECT_EQ(table("some/Case 1.csv").rows(), 15);
  expect_one_line(run("eval run --scans blank --out scores"), 2, "no B-scans to spoil");
}

TEST_F(Predicting, TakesFramesScansAndJoinedFilesAsImportDoes) {
  fs::copy("tests/fixtures/format1/run", scratch / "run", fs::copy_options::recursive);
  for (const char* directory : {"frames", "parts"}) fs::create_directory(scratch / directory);
  ffmpeg(scratch, counting_video("5", 2) + "frames/%d.png");
  ffmpeg(scratch, counting_video("5", 2) + "parts/1.mp4");
  ffmpeg(scratch, counting_video("5", 1) + "parts/2.mp4");
  expect_one_line(run("search run 'the forceps'"), 2, "needs RUN, VIDEO and TEXT");
  EXPECT_THAT(run("predict run frames --out out").err, HasSubstr("--frames-fps"));
  succeed(
      "predict run frames --frames-fps 5 --oct-along parts/1.mp4 --oct-across parts/1.mp4 --oct-um-per-row 30 --out "
      "out --overlay");
  EXPECT_EQ(table("out/frames.csv").rows(), 10);
  succeed("predict run parts --join --crop 0,0,32,16 --out joined");
  EXPECT_EQ(table("joined/parts.csv").rows(), 15);
}

TEST_F(Predicting, ADatasetAndARunOfFormat1GiveWhatTheyDid) {
  fs::copy("tests/fixtures/format1", scratch.path(), fs::copy_options::recursive);
  succeed("verify dataset");
  succeed("eval run --data dataset --out now --set device=cpu");
  succeed("predict run dataset --out now/predicted --set device=cpu");
  EXPECT_EQ(read_text(scratch / "now/predicted/seq00000.csv"),
            read_text(scratch / "now/predictions/microscope_oct/seq00000.csv"));
  for (const char* method : {"microscope", "microscope_oct", "zero_shot"}) {
    const fs::path name = fs::path("predictions") / method / "seq00000.csv";
    EXPECT_EQ(table("now" / name).texts("phase"), table(name).texts("phase"));
    for (const auto& [column, tolerance] : {std::pair("phase_confidence", 1e-3), std::pair("distance_um", 1.0)}) {
      if (!table(name).has(column)) continue;
      EXPECT_THAT(table("now" / name).numbers(column), Pointwise(DoubleNear(tolerance), table(name).numbers(column)));
    }
  }
  expect_one_line(run("predict run dataset --out online --online"), 2, "has no online model");
}

}  // namespace
}  // namespace vitreo
