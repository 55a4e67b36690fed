// Splits, folds, pretrained weights and earlier runs.
#include "tests/support/commands.h"

namespace vitreo {
namespace {

using testing::ElementsAre;

class Studies : public Commands {
 protected:
  Json held_out(const std::string& run) const {
    return read_json(scratch / run / "run.json")["held_out"][0]["indices"];
  }
};

TEST_F(Studies, SplitsFollowAFileOrItsGroupsAndFoldsScoreEachVideoOnce) {
  succeed("generate" + kShort + "--out data --sequences 6");
  const std::string train = "train --data data" + kBrief;
  scratch.write("named.csv",
                "video,split\nseq00000,test\nseq00001,val\nseq00002,train\nseq00003,train\nseq00004,skip\n");
  expect_one_line(run(train + "--split named.csv --out named"), 2,
                  "no row for 1 of the videos of data, such as seq00005");
  scratch.write("named.csv", read_text(scratch / "named.csv") + "seq00005,test\n");
  succeed(train + "--split named.csv --out named");
  EXPECT_EQ(held_out("named"), Json({0, 5}));
  EXPECT_EQ(read_json(scratch / "named/run.json")["trained_eyes"].size(), 3);
  EXPECT_THAT(read_text(scratch / "named/log.jsonl"), HasSubstr("validation_error"));

  scratch.write("groups.csv",
                "video,surgeon\nseq00000,a\nseq00001,b\nseq00002,c\nseq00003,a\nseq00004,b\nseq00005,c\n");
  succeed(train + "--split groups.csv --set data.folds=3 --out folds");
  const std::set<Json> folds = {held_out("folds/fold1"), held_out("folds/fold2"), held_out("folds/fold3")};
  EXPECT_THAT(folds, ElementsAre(Json({0, 3}), Json({1, 4}), Json({2, 5})));
  EXPECT_EQ(read_json(scratch / "folds/metrics.json")["data"]["operations"], 6);
  expect_one_line(run("eval folds --out none"), 2, "folds/fold1");
  expect_one_line(run(train + "--split groups.csv --set data.folds=4 --out none"), 2, "has 3 eye(s) or group(s)");
  EXPECT_FALSE(fs::exists(scratch / "none"));
}

TEST_F(Studies, AMillionLiveSequencesCostOnlyThoseThatTheStepsUse) {
  const Result result =
      run("train --out run --set 'data={train_sequences: 1000000, window: 4, test_sequences: 1}' "
          "--set stage_a.batch=8 --set stage_b.batch=4 --set stage_c.batch=2 "
          "--set scene.procedure.duration_s=5 --set 'scene.microscope.size=[64, 64]'" +
          kBrief);
  ASSERT_EQ(result.status, 0) << result.err;
  // Stages A and B each draw 16 times, which is enough for 4 sequences beyond the first window.
  EXPECT_THAT(result.err, HasSubstr("live:tiny: 8 operations to train on"));
  EXPECT_EQ(read_json(scratch / "run/run.json")["trained_eyes"].size(), 8);
  EXPECT_THAT(result.err, testing::AllOf(HasSubstr("Training on "), testing::Not(HasSubstr("Predicting on "))));
  EXPECT_THAT(run("eval run --out scores").err, HasSubstr("Predicting on "));
}

TEST_F(Studies, AStageStartsFromAnEarlierRunWhoseEyesAreNeverScored) {
  succeed("generate" + kShort + "--out data --sequences 5");
  succeed("train --data data --out first" + kBrief);
  const std::string again =
      "train --data data --set input.image_px=64 --seed 1 --set 'stage_a={from: first, steps: 0}' "
      "--set 'stage_b={from: first, steps: 0}' --set 'stage_c={from: first, steps: 0}' ";
  succeed(again + "--out second");
  EXPECT_EQ(sha256_of_file(scratch / "second/model.safetensors"), sha256_of_file(scratch / "first/model.safetensors"));
  EXPECT_EQ(held_out("second"), held_out("first"));
  expect_one_line(run(again + "--set data.test_share=0.4 --out none"), 2,
                  "a run that this one starts from was trained on it");
  expect_one_line(run(again + "--set model.width=8 --out none"), 2, "has the shape");
  EXPECT_FALSE(fs::exists(scratch / "none"));
}

TEST_F(Studies, ThePaperRecipeRunsOnPretrainedWeightsWhichItsRunCarries) {
  fs::copy("tests/fixtures/models", scratch / "models", fs::copy_options::recursive);
  succeed("generate" + kShort +
          "--out data --sequences 5 --set output.streams=microscope --set surgeon.talkativeness=0");
  const Result trained =
      run("train paper --data data --out run --set 'model={image_weights: models/resnet, text_weights: models/bert}' "
          "--set 'data={scene: tiny, train_sequences: 2, validation_sequences: 0, test_sequences: 1, weights: [2, 1]}' "
          "--set 'stage_a={batch: 16, frames_at_once: 12, video_frames: 8}' --set validation.batches=1 "
          "--set scene.procedure.duration_s=5 --set scene.surgeon.talkativeness=0" +
          kBrief);
  ASSERT_EQ(trained.status, 0) << trained.err;
  EXPECT_THAT(trained.err, HasSubstr("Stage A skips its clip level"));
  EXPECT_THAT(read_text(scratch / "run/report.html"), HasSubstr("Stage A skips its clip level"));
  const Json metrics = read_json(scratch / "run/metrics.json");
  EXPECT_TRUE(metrics["sources"]["live:tiny"].contains("microscope_oct"));
  EXPECT_FALSE(metrics["sources"]["data"].contains("microscope_oct"));

  fs::remove_all(scratch / "models");
  succeed("eval run --out again");
  EXPECT_EQ(read_json(scratch / "again/metrics.json"), metrics);
  succeed("eval run --out reworded --set 'prompts=[red, green, blue, dye, peel]'");
  EXPECT_NE(contents_of(scratch / "reworded/predictions/source1/zero_shot"),
            contents_of(scratch / "again/predictions/source1/zero_shot"));
}

}  // namespace
}  // namespace vitreo
