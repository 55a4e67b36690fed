// Training videos are never scored, and held-out ones always can be.
#include "core/sealed_json.h"
#include "tests/support/commands.h"
#include "tests/support/media.h"

namespace vitreo {
namespace {

class Leaks : public Commands {
 protected:
  void make_video(const std::string& path, int variant) const {
    fs::create_directories((scratch / path).parent_path());
    ffmpeg(scratch,
           fmt::format("-f lavfi -i testsrc2=s=128x96:r=25:d=8,rotate={} -preset ultrafast {}", variant, path));
  }

  /// Trains `run` on case1 and case2 of `data`, and holds out case3.
  void train_on_videos() const {
    for (const int variant : {1, 2, 3}) make_video(fmt::format("videos/case{}.mp4", variant), variant);
    succeed("import videos --out data");
    scratch.write("split.csv", "video,split\ncase1,train\ncase2,train\ncase3,test\n");
    succeed("train --data data --split split.csv --out run" + kBrief);
  }

  /// Removes from run.json what earlier releases did not write.
  void downgrade_run() const {
    Json record = read_sealed_json(scratch / "run/run.json", 1, "a run", Seal::required);
    record.erase("fingerprints_sha256");
    for (const char* key : {"dataset_from_run", "settings_sha256", "eye_ids"}) record["held_out"][0].erase(key);
    write_sealed_json(scratch / "run/run.json", 1, record);
    fs::remove(scratch / "run/fingerprints.cbor");
  }

  void expect_only_case3_is_scored(const std::string& arguments, const std::string& output_directory) const {
    succeed(fmt::format("eval {} --out {}", arguments, output_directory));
    EXPECT_THAT(contents_of(scratch / output_directory / "predictions/microscope"),
                testing::ElementsAre(testing::Key("case3.csv")));
  }

  void expect_refusal(const std::string& arguments) const {
    expect_one_line(run("eval " + arguments + " --out refused"), 2, "was trained on the eyes");
  }
};

TEST_F(Leaks, EvalRefusesEveryKindOfCopyOfATrainingVideo) {
  train_on_videos();
  fs::remove_all(scratch / "data");
  const std::map<std::string, std::pair<std::string, std::string>> copies = {
      {"remuxed.mkv", {"-c copy", ""}},
      {"compressed.mp4", {"-crf 35", "--fps 2"}},
      {"small.avi", {"-vf scale=64:48 -c:v mpeg4 -q:v 8", "--fps 1"}},
      {"stretched.mp4", {"-vf fps=10,scale=320:180,setsar=1", "--fps 12 --size 100"}},
      {"trimmed.mp4", {"-ss 2.37 -t 3", ""}}};
  for (const auto& [name, options] : copies) {
    SCOPED_TRACE(name);
    ffmpeg(scratch, fmt::format("-i videos/case1.mp4 {} {}", options.first, name));
    succeed(fmt::format("import {0} {1} --out {0}.data", name, options.second));
    expect_refusal(fmt::format("run --data {}.data", name));
  }
  ffmpeg(scratch, "-i videos/case3.mp4 -crf 35 case3.mp4");
  succeed("import case3.mp4 --out untrained");
  expect_only_case3_is_scored("run --data untrained", "scores");

  make_video("more/case4.mp4", 4);
  make_video("more/case5.mp4", 5);
  succeed("import more --out more_data");
  succeed("train --data more_data --set stage_a.from=run --out child" + kBrief);
  expect_refusal("child --data compressed.mp4.data");
  scratch.write("run/fingerprints.cbor", "");
  expect_one_line(run("eval run --data untrained --out refused"), 2, "fingerprints.cbor: is truncated");
}

TEST_F(Leaks, CopiesStayOnOneSideOfASplit) {
  for (const int variant : {1, 2, 3}) {
    make_video(fmt::format("videos/case{}.mp4", variant), variant);
    ffmpeg(scratch, fmt::format("-i videos/case{0}.mp4 -ss 1 -crf 32 videos/copy{0}.mp4", variant));
  }
  succeed("import videos --out data");
  succeed("train --data data --set data.folds=3 --out folds" + kBrief);
  std::set<Json> held_out;
  for (const char* fold : {"fold1", "fold2", "fold3"})
    held_out.insert(read_json(scratch / "folds" / fold / "run.json")["held_out"][0]["indices"]);
  EXPECT_THAT(held_out, testing::ElementsAre(Json({0, 3}), Json({1, 4}), Json({2, 5})));

  scratch.write("split.csv",
                "video,split\ncase1,test\ncopy1,train\ncase2,train\ncopy2,train\ncase3,skip\ncopy3,skip\n");
  EXPECT_THAT(run("train --data data --split split.csv --out run" + kBrief).err,
              testing::AllOf(HasSubstr("count as one eye: case1 in data, copy1 in data"),
                             HasSubstr("data: 2 operations to train on")));
}

TEST_F(Leaks, HeldOutVideosAreFoundAfterTheirDatasetGrowsOrMoves) {
  train_on_videos();
  make_video("case0.mp4", 4);
  succeed("import case0.mp4 --out data");
  expect_only_case3_is_scored("run", "grown");
  expect_refusal("run --data data");
  expect_only_case3_is_scored("run --data data --held-out", "named");

  fs::create_directory(scratch / "project");
  for (const char* name : {"run", "data"}) fs::rename(scratch / name, scratch / "project" / name);
  expect_only_case3_is_scored("project/run", "moved_together");
  fs::rename(scratch / "project/data", scratch / "elsewhere");
  expect_one_line(run("eval project/run --out refused"), 2, "--held-out");
  expect_only_case3_is_scored("project/run --data elsewhere", "moved_apart");
}

TEST_F(Leaks, ARunOfAnEarlierReleaseRefusesCopiesAndFindsItsHeldOutVideos) {
  train_on_videos();
  downgrade_run();
  make_video("case0.mp4", 4);
  succeed("import case0.mp4 --out data");
  expect_only_case3_is_scored("run", "grown");
  ffmpeg(scratch, "-i videos/case1.mp4 -c copy remuxed.mkv");
  succeed("import remuxed.mkv --out copied");
  expect_refusal("run --data copied");
  fs::rename(scratch / "data", scratch / "elsewhere");
  expect_refusal("run --data elsewhere");
  expect_only_case3_is_scored("run --data elsewhere --held-out", "moved");
}

TEST_F(Leaks, AFidoRoundTripIsRefusedEvenWithoutItsMetadata) {
  succeed("generate" + kShort + "--sequences 2 --out data");
  succeed("train --data data --set data.test_share=0 --out run" + kBrief);
  succeed("export data --format fido --out fido");
  succeed("import fido --out imported");
  expect_refusal("run --data imported");

  succeed("generate" + kShort + "--set 'procedure={fps: 15, phases: membrane_peeling}' --seed 1 --out fast");
  succeed("train --data fast --set data.test_share=0 --out fast_run" + kBrief);
  succeed("export fast --format fido --out bare");
  for (const char* path : {"bare/vitreo.json", "bare/Scenario_01/vitreo.json"}) fs::remove(scratch / path);
  succeed("import bare/Scenario_01 --out anonymous");
  expect_refusal("fast_run --data anonymous");
}

}  // namespace
}  // namespace vitreo
