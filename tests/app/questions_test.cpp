#include "tests/support/chat_server.h"
#include "tests/support/commands.h"
#include "tests/support/media.h"

namespace vitreo {
namespace {

using testing::Not;

std::string tiny(const std::string& model) {
  return fmt::format(" --set 'vidlm.language_model={}' --set vidlm.frames=4 --set vidlm.frame_px=56 ",
                     fs::absolute("tests/fixtures/language/" + model));
}

const std::string kFewSteps =
    " --set 'vidlm={answer_tokens: 4, finder: {steps: 2}, whole_video: {steps: 2}, clip: {steps: 2}}' ";

/// Answers each request of the pipeline by what it asks for.
std::string assistant(const std::string& request) {
  const auto asks = [&](const char* words) { return request.contains(words); };
  if (asks("misheard")) return chat_reply(R"({"text": "the vitreous is cut"})");
  if (asks("Rewrite the abstract")) return chat_reply(R"({"text": "A peel."})");
  if (asks("Rewrite the keystep"))
    return chat_reply(asks("the vitreous is cut") ? R"({"text": "The vitreous is cut."})" : "not corrected");
  const char* answer = asks("whole video") ? "Twice." : asks(R"(\"keystep\": \"Peel)") ? "Blue." : "Red.";
  return chat_reply(
      Json{{"questions", {{{"kind", "recall"}, {"question", "Which <b>colour</b>?"}, {"answer", answer}}}}}.dump());
}

class Questions : public Commands {
 protected:
  /// Three seconds of each colour in turn.
  void film(const std::string& name, const std::string& first, const std::string& second, int seed) const {
    fs::create_directories(scratch / "films");
    ffmpeg(scratch,
           fmt::format("-f lavfi -i color={}:s=96x64:r=5:d=3 -f lavfi -i color={}:s=96x64:r=5:d=3 -filter_complex "
                       "concat,noise=alls=10:all_seed={} -pix_fmt yuv420p films/{}.mp4",
                       first, second, seed, name));
  }
};

TEST_F(Questions, FromAnMp4ThroughImportInstructAndTrainToAsk) {
  for (int i = 0; i < 4; ++i) {
    const std::string name = fmt::format("case{}", i);
    const bool red_first = i % 2 == 0;
    film(name, red_first ? "red" : "blue", red_first ? "blue" : "red", i);
    scratch.write("steps/" + name + ".csv", fmt::format("start_s,end_s,text\n0,3,{}\n3,6,{}\n",
                                                        red_first ? "Cut" : "Peel", red_first ? "Peel" : "Cut"));
    scratch.write("said/" + name + ".vtt",
                  fmt::format("WEBVTT\n\n00:0{0}.000 --> 00:0{0}.900\nthe vitreus is cut\n", red_first ? 1 : 4));
  }
  succeed("import films --keysteps steps --narration said --crop none --out real");
  std::atomic<int> requests = 0;
  const LoopbackServer server([&](const std::string& request) { return ++requests, assistant(request); });
  const std::string instruct = "instruct real --out qa.json --model any --endpoint " + server.url;
  EXPECT_THAT(succeed(instruct), HasSubstr("24 records about 4 videos"));
  EXPECT_THAT(read_text(scratch / "qa.json"), HasSubstr("The vitreous is cut."));
  const int paid_for = requests;
  succeed(instruct);
  EXPECT_EQ(requests, paid_for);
  expect_one_line(run("instruct real --out qa.json"), 2, "other settings");

  succeed("train --data qa.json --out run" + kBrief + tiny("qwen2_vl") +
          "--set 'vidlm={answer_tokens: 8, finder: {steps: 2}, whole_video: {steps: 40, learning_rate: 0.02}, "
          "clip: {steps: 150, learning_rate: 0.02}}'");
  const Json metrics = read_json(scratch / "run/metrics.json");
  EXPECT_EQ(metrics["answers"]["given_clip"]["by_tag"]["Visual Perception Reasoning"]["rouge_l"], 1);
  EXPECT_THAT(read_text(scratch / "run/report.html"),
              testing::AllOf(HasSubstr("&lt;b&gt;colour"), Not(HasSubstr("<b>colour"))));

  film("new", "blue", "red", 9);
  fs::rename(scratch / "run", scratch / "moved");
  EXPECT_EQ(succeed("ask moved films/new.mp4 'Which <b>colour</b>?' --clip 0-3"), "[0.0-3.0 s, given]\nBlue.\n");
  EXPECT_EQ(succeed("ask moved films/new.mp4 'Which <b>colour</b>?' --clip 0:03-end"), "[3.0-6.0 s, given]\nRed.\n");
  EXPECT_EQ(Json::parse(succeed("ask moved films/new.mp4 What? --json"))["found"], true);
  expect_one_line(run("ask moved films/new.mp4 What? --clip 7-9"), 2, "the video ends at 6 s");
  expect_one_line(run("ask moved films/new.mp4 What? --clip soon"), 2, "START-END");
  expect_one_line(run("ask moved real What?"), 2, "name one");
  expect_one_line(run(fmt::format("ask moved films/new.mp4 What? --set 'vidlm.language_model={}'",
                                  fs::absolute("tests/fixtures/language/llama"))),
                  2, "other weights");
  expect_one_line(run("eval moved --data qa.json --out again"), 2, "was trained on the eyes");
}

TEST_F(Questions, SimulatedRecordsKeepTheirSplitAndAResumedRunEndsTheSame) {
  succeed("generate" + kShort + "--set procedure.duration_s=12 --sequences 5 --out eyes");
  succeed("instruct eyes --out qa.json --test-share 0.4");
  std::map<std::string, std::set<std::string>> videos;
  for (const Json& record : read_json(scratch / "qa.json")) videos[record["split"]].insert(record["videos"][0]);
  EXPECT_EQ(videos["train"].size(), 3);
  ASSERT_EQ(videos["test"].size(), 2);

  const std::string train = "train --data qa.json --out run" + kBrief + tiny("llama") + kFewSteps;
  EXPECT_THAT(succeed(train), HasSubstr("2 held-out simulated operations"));
  for (const fs::path video : videos["test"])
    EXPECT_TRUE(fs::exists(scratch / "run/predictions/microscope" / video.filename().concat(".csv")));
  const Json scores = Json::parse(succeed("score-text run/predictions/answers_given_clip.json --json"));
  EXPECT_EQ(scores["bleu_4"], read_json(scratch / "run/metrics.json")["answers"]["given_clip"]["bleu_4"]);

  EXPECT_THAT(succeed("eval run --data qa.json --out scored"), HasSubstr("2 held-out simulated operations"));

  const auto learnt = contents_of(scratch / "run/vidlm");
  for (const auto& entry : fs::directory_iterator(scratch / "run/checkpoints")) {
    if (entry.path().filename().string().starts_with("clip-")) fs::remove(entry);
  }
  fs::remove(scratch / "run/run.json");
  fs::remove_all(scratch / "run/vidlm");
  succeed(train);
  EXPECT_EQ(contents_of(scratch / "run/vidlm"), learnt);
}

TEST_F(Questions, TheFilterKeepsClipsThatAreFourFifthsSurgical) {
  for (int i = 0; i < 3; ++i) {
    film(fmt::format("case{}", i), "white", "red", i);
    scratch.write(fmt::format("phases/case{}.csv", i), "start_s,end_s,phase\n0,3,other\n3,6,surgical\n");
  }
  succeed("import films --phases phases --crop none --out labelled");
  succeed(fmt::format(
      "train filter --data labelled --out filter --set 'model.image_weights={}' --set input.image_px=64 "
      "--set 'stage_a={{steps: 60, learning_rate: 0.01}}' --set stage_c.steps=40 --set data.validation_share=0",
      fs::absolute("tests/fixtures/models/resnet")));
  ffmpeg(scratch, "-i films/case0.mp4 -vf tpad=stop_mode=clone:stop_duration=1 talk.mp4");
  for (const auto& [start_s, kept] : {std::pair(2, true), std::pair(1, false)}) {
    scratch.write("talk.csv", fmt::format("start_s,end_s,text\n0,{0},Title\n{0},7,Peel\n", start_s));
    succeed(fmt::format("import talk.mp4 --keysteps talk.csv --crop none --out talk{}", start_s));
    const Result result = run(fmt::format("instruct talk{0} --filter filter --out {0}.json", start_s));
    EXPECT_THAT(result.err, HasSubstr(fmt::format("0:00.0 to 0:0{}.0 is not surgical", start_s)));
    EXPECT_EQ(result.out.contains("1 records"), kept) << result.err;
  }
}

}  // namespace
}  // namespace vitreo
