#include "data/csv.h"
#include "tests/support/commands.h"
#include "tests/support/media.h"

namespace vitreo {
namespace {

const std::string kExperiment = R"(
recipe: brief
seeds: [0, 1]
set:
  data: {train_sequences: 2, test_sequences: 2}
  input.image_px: 64
  stage_a.steps: 2
  stage_b.steps: 2
  stage_c.steps: 2
  scene: {procedure.duration_s: 4, microscope.size: [64, 64]}
variants:
  "=plain <b>": {}
  mixed: {data: [$data, live:tiny]}
grid:
  model.refinements: [0, 1]
test:
  far: {data: live:tiny+shifted, scene.procedure.duration_s: 3}
  mine: $data
)";

size_t count_in(const fs::path& folder, const std::string& prefix, const std::string& extension) {
  return std::ranges::count_if(fs::directory_iterator(folder), [&](const auto& entry) {
    return entry.path().filename().string().starts_with(prefix) && entry.path().extension() == extension;
  });
}

using Sweeps = Commands;

TEST_F(Sweeps, VariantsShareDataAndStagesAcrossProcessesAndResume) {
  succeed("generate" + kShort + "--out data --sequences 4");
  scratch.write("plan.yaml", kExperiment);
  const std::string command = "sweep plan.yaml --data data --out out --threads 1";
  ASSERT_EQ(run(command, R"(sh -c '"$@" & "$@" && wait $!' --)").status, 0);

  const CsvFile results(scratch / "out/results.csv", std::vector<std::string>{"variant"});
  ASSERT_EQ(results.rows(), 2 * 2 * 2 * 2);
  EXPECT_EQ(results.text(0, 0), "=plain <b> model.refinements=0");
  EXPECT_THAT(read_text(scratch / "out/results.csv"), HasSubstr("\n'=plain"));
  EXPECT_THAT(read_text(scratch / "out/report.html"), testing::AllOf(HasSubstr("±"), testing::Not(HasSubstr("<b>"))));
  EXPECT_EQ(count_in(scratch / "out/shared", "train-", ""), 2);
  EXPECT_EQ(count_in(scratch / "out/shared", "test-", ""), 1);
  EXPECT_EQ(count_in(scratch / "out/shared", "stage_a-", ".safetensors"), 4);
  EXPECT_EQ(count_in(scratch / "out/shared", "stage_c-", ".safetensors"), 8);

  const auto before = contents_of(scratch / "out");
  EXPECT_EQ(run(command).err, "");
  EXPECT_EQ(contents_of(scratch / "out"), before);
  expect_one_line(run(command + " --set stage_a.steps=3"), 2, "other settings");
}

TEST_F(Sweeps, ItGoesOnPastARunThatDiverges) {
  scratch.write("plan.yaml",
                "variants: {wild: {stage_c.learning_rate: 1, model: {temporal_layers: 12, temporal_channels: 128}}, "
                "calm: {}}\ntest: {usual: live:tiny}");
  const Result result =
      run("sweep plan.yaml --out out --set scene.procedure.duration_s=4 --set 'data={train_sequences: 2, "
          "test_sequences: 1}'" +
          kBrief);
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("diverged, and are left out of the results: out/runs/wild/seed0"));
  EXPECT_THAT(read_text(scratch / "out/results.csv"),
              testing::AllOf(HasSubstr("calm"), testing::Not(HasSubstr("wild"))));
}

TEST_F(Sweeps, ASplitFileMayNameTheVideosOfOneOfTwoDatasets) {
  for (const int i : {2, 3}) ffmpeg(scratch, fmt::format("-f lavfi -i testsrc2=s=64x48:d=2,rotate={0} case{0}.mp4", i));
  succeed("import case2.mp4 case3.mp4 --out data");
  succeed("generate" + kShort + "--out more --sequences 2 --seed 1");
  scratch.write("split.csv", "video,split\ncase2,train\ncase3,test\n");
  scratch.write("plan.yaml", "variants: {both: {data: [$data, more]}}\ntest: {mine: $data}");
  succeed("sweep plan.yaml --data data --split split.csv --out out" + kBrief);
  EXPECT_TRUE(fs::exists(scratch / "out/runs/both/seed0/tests/mine/predictions/microscope/case3.csv"));
}

TEST_F(Sweeps, ResultsFollowTheContentsOfInputsAndNotTheirPaths) {
  succeed("generate" + kShort + "--out data --sequences 3");
  succeed("generate" + kShort + "--out other --seed 1");
  const std::string header = "time_s,tip_x_mm,tip_y_mm,tip_z_mm,jaw_closure\n";
  const std::map<std::string, std::string> inputs = {
      {"train.csv", header + "0,1,0,1,0\n2,0,0,1,0\n"},
      {"test.csv", header + "0,1,0,2,0\n2,0,0,1,0\n"},
      {"rig.yaml", "mesh: tool.obj\nunit: mm\n"},
      {"tool.obj", read_text("assets/instruments/cutter.obj")},
      {"split.csv", "video,split\nseq00000,train\nseq00001,train\nseq00002,test\n"}};
  for (const auto& [name, text] : inputs) scratch.write(name, text);
  const std::string train_parent = "train --data other --set data.test_share=0 --out parent" + kBrief;
  succeed(train_parent);
  scratch.write("plan.yaml", R"(
set: {stage_b.from: parent, data: {train_sequences: 1, test_sequences: 1}}
data: [data, live:tiny]
test: {own: {data: live:tiny, scene.procedure.trajectory: test.csv}}
)");
  const std::string command =
      "sweep plan.yaml --split split.csv --out out --set scene.instruments.cutter_rig=rig.yaml" + kBrief +
      "--set scene.procedure.trajectory=";
  succeed(command + "train.csv");
  for (const auto& entry : fs::recursive_directory_iterator(scratch / "out/shared")) {
    if (entry.path().filename() == "sequence.json") {
      EXPECT_EQ(read_json(entry.path())["streams"].size(), 3) << "training renders no masks";
    }
  }
  fs::copy(scratch / "train.csv", scratch / "moved.csv");
  EXPECT_EQ(run(command + "moved.csv").err, "");

  const std::map<std::string, std::string> edits = {
      {"train.csv", inputs.at("test.csv")},
      {"test.csv", inputs.at("train.csv")},
      {"rig.yaml", inputs.at("rig.yaml") + "shaft_diameter: 0.6\n"},
      {"tool.obj", read_text("assets/instruments/scraper.obj")},
      {"split.csv", "video,split\nseq00000,train\nseq00001,skip\nseq00002,test\n"}};
  for (const auto& [name, text] : edits) {
    SCOPED_TRACE(name);
    scratch.write(name, text);
    expect_one_line(run(command + "train.csv"), 2, "other settings");
    scratch.write(name, inputs.at(name));
  }
  fs::remove_all(scratch / "parent");
  succeed(train_parent + "--seed 1");
  expect_one_line(run(command + "train.csv"), 2, "stage_b.from differs");
}

TEST_F(Sweeps, AFaultInAnyVariantIsNamedBeforeAnyWork) {
  const std::string test = "test: {usual: 'live:tiny'}\n";
  const std::map<std::string, std::string> cases = {
      {test + "variants: {a: {}, b: {stage_a.step: 1}}", "variant b: --set: unknown key \"stage_a.step\""},
      {test + "grid: {scene.eye.erm_stage: [1, 9]}", "outside its range"},
      {test + "seeds: [1, 1]", "different whole numbers"},
      {test + "variant: {}", "did you mean 'variants'"},
      {"test: {real: $data}", "name it with --data"},
      {"test: {far: 'live:shiftd'}", "nearest preset is 'shifted'"},
      {"", "needs a domain"},
      {"seeds: 1", "needs a domain"}};
  for (const auto& [text, cause] : cases) {
    scratch.write("plan.yaml", text);
    expect_one_line(run("sweep plan.yaml --out out"), 2, cause);
  }
  EXPECT_FALSE(fs::exists(scratch / "out"));
}

}  // namespace
}  // namespace vitreo
