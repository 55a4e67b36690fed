// The program, as users run it.
#include "tests/support/commands.h"
#include "data/dataset/dataset.h"

namespace vitreo {
namespace {

TEST_F(Commands, BytesDependOnTheSeedButNotOnThreadsOrTheNumberOfSequences) {
  succeed("generate" + kShort + "--out four --sequences 4 --threads 1");
  succeed("generate" + kShort + "--out more --sequences 9 --threads 3");
  succeed("generate" + kShort + "--out other --sequences 4 --seed 1");
  EXPECT_EQ(contents_of(scratch / "four/sequences/seq00003"), contents_of(scratch / "more/sequences/seq00003"));
  EXPECT_NE(sha256_of_file(scratch / "four/sequences/seq00003/frames.tar"),
            sha256_of_file(scratch / "other/sequences/seq00003/frames.tar"));
  EXPECT_THAT(succeed("verify more"), HasSubstr("all 9 sequences are whole"));
}

TEST_F(Commands, BadInputGetsOneLineAndLeavesNothing) {
  const std::map<std::string, std::string> cases = {
      {"generate --set eye.erm_stag=2", "did you mean 'eye.erm_stage'"},
      {"generate --set eye.erm_stage=7", "outside its range of 0 to 4"},
      {"generate --set 'microscope.size=[1,2],[3,4]'", "such as a comma"},
      {"generate gone.yaml", "gone.yaml: no such file"},
      {"generate --set procedure.trajectory=gone.csv", "gone.csv: No such file"},
      {"generate --sequences 0", "whole number from 1"},
      {"generate --seed -1", "whole number from 0"},
      {"generate --sequnces 3", "--sequnces"},
      {"preview", "a .png, an .mp4 or an .html"},
      {"train --set stage_a.step=1", "did you mean 'stage_a.steps'"},
      {"train --data gone", "gone: no such dataset"},
      {"eval gone", "gone: no such run"}};
  for (const auto& [arguments, cause] : cases) expect_one_line(run(arguments + " --out made"), 2, cause);
  for (const char* command : {"generate --out made", "preview --out made.png", "demo --out made"}) {
    expect_one_line(run(command, "VK_DRIVER_FILES=/none.json"), 1, "no Vulkan device");
  }
  EXPECT_THAT(succeed("generate" + kShort + "--dry-run --sequences 100 --out made"), HasSubstr("1000 frames"));
  EXPECT_EQ(contents_of(scratch.path()).size(), 2);
  EXPECT_FALSE(fs::exists(scratch / "made"));
}

TEST_F(Commands, PreviewsShowScenesAndDatasetsAndSpareOtherFiles) {
  succeed("generate" + kShort + "--out data --sequences 2");
  succeed("preview data --sequence seq00001 --out 'a: b.mp4'");
  EXPECT_EQ(read_bytes(scratch / "a: b.mp4").substr(4, 4), "ftyp");
  succeed("preview data --sequence 1 --out sheet.png");
  succeed("preview data --sequence seq00001 --out sheet.png");
  const std::string sheet = read_bytes(scratch / "sheet.png");
  // Only the rendered sheet shows that the file would change, so the device's line comes before the error's.
  Result refused = run("preview" + kShort + "--out sheet.png");
  ASSERT_THAT(refused.err, testing::StartsWith("Rendering on "));
  refused.err.erase(0, refused.err.find('\n') + 1);
  expect_one_line(refused, 2, "--overwrite");
  EXPECT_EQ(read_bytes(scratch / "sheet.png"), sheet);
  succeed("preview" + kShort + "--out sheet.png --overwrite");
  EXPECT_NE(read_bytes(scratch / "sheet.png"), sheet);
  expect_one_line(run("preview data --sequence 2 --out other.png"), 2, "seq00000 to seq00001");
}

TEST_F(Commands, ARunTrainsOnStoredAndLiveDataMovesAndScoresOnlyUnseenEyes) {
  succeed("generate" + kShort + "--out seen --sequences 5");
  succeed("generate" + kShort + "--out unseen --sequences 2 --seed 1 --set procedure.fps=5");
  succeed(
      "train --out run --data seen --data live:tiny --set scene.procedure.duration_s=4 --set 'data={train_sequences: "
      "2, test_sequences: 2}'" +
      kBrief);
  const Json metrics = read_json(scratch / "run/metrics.json");
  EXPECT_EQ(metrics["sources"]["seen"]["data"]["operations"], 1);
  EXPECT_EQ(metrics["sources"]["live:tiny"]["data"]["frames"], 16);

  fs::rename(scratch / "run", scratch / "moved");
  fs::remove_all(scratch / "moved/checkpoints");
  succeed("eval moved --out again");
  EXPECT_EQ(read_json(scratch / "again/metrics.json"), metrics);
  expect_one_line(run("eval moved --data seen --out leak"), 2, "was trained on the eyes of 4 of these 5");
  EXPECT_FALSE(fs::exists(scratch / "leak"));

  succeed("eval moved --data unseen --out fresh");
  const Json fresh = read_json(scratch / "fresh/metrics.json");
  EXPECT_EQ(fresh["data"]["frames"], 50);
  EXPECT_EQ(Json::parse(succeed("score unseen fresh/predictions/microscope_oct --json")), fresh["microscope_oct"]);
  for (const char* figure : {"/zero_shot/phase/mean_f1", "/time_only/phase/edit", "/constant/distance/mae_um"}) {
    EXPECT_TRUE(fresh["baselines"].value(Json::json_pointer(figure), Json()).is_number()) << figure;
  }
}

TEST_F(Commands, DoctorNamesTheDevices) {
  EXPECT_THAT(
      succeed("doctor"),
      testing::AllOf(HasSubstr("Training: "), HasSubstr("Rendering: "), HasSubstr("A test frame rendered"),
                     HasSubstr("A convolution ran forward and backward"), HasSubstr("A frame reached the trainer")));
}

TEST_F(Commands, ReferencePagesAreCurrent) {
  for (const char* kind : {"scene", "recipe", "rig"}) {
    EXPECT_TRUE(succeed(fmt::format("settings {}", kind)) == read_text(fmt::format("docs/{}-settings.md", kind)))
        << "run: ./run settings " << kind << " > docs/" << kind << "-settings.md";
  }
}

}  // namespace
}  // namespace vitreo
