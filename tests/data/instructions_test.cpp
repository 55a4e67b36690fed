#include "data/questions/anthology.h"
#include "tests/support/media.h"

namespace vitreo {
namespace {

Json record(const Json& timecodes, const std::string& tag = kClipTag) {
  return {
      {"id", 0},
      {"messages", {{{"role", "user"}, {"content", "<video>\nWhat?"}}, {{"role", "assistant"}, {"content", "That."}}}},
      {"videos", {"films/глаз.mp4"}},
      {"tag", tag},
      {"timecodes", timecodes}};
}

TEST(Records, AreReadAsSvuWritesThemAndSurviveARoundTrip) {
  const Scratch scratch;
  const Json records = {record({1, -1}), record({"0:01.5", "2"}, "visual temporal reasoning"),
                        record(nullptr, kWholeVideoTag)};
  const auto videos = read_instructions(scratch.write("svu.json", "\xEF\xBB\xBF" + records.dump(2)));
  ASSERT_EQ(videos.size(), 1);
  EXPECT_EQ(videos[0].video, fs::weakly_canonical(scratch / "films/глаз.mp4"));
  EXPECT_EQ(videos[0].instructions, (std::vector<Instruction>{{"What?", "That.", kClipTag, TimeSpan{1, INFINITY}},
                                                              {"What?", "That.", kTemporalTag, TimeSpan{1.5, 2}},
                                                              {"What?", "That.", kWholeVideoTag}}));
  const fs::path moved = scratch / "deeper/again.json";
  const auto again = read_instructions(scratch.write(moved, spell_instructions(videos, moved)));
  EXPECT_EQ(again[0].video, videos[0].video);
  EXPECT_EQ(again[0].instructions, videos[0].instructions);
  EXPECT_TRUE(read_json(moved)[2].contains("total_id"));
}

TEST(Records, AFaultIsNamedWithItsRecord) {
  const Scratch scratch;
  const auto refusal_of = [&](const char* key, const Json& value) {
    Json second = record({0, 1});
    second[key] = value;
    return refusal([&] { read_instructions(scratch.write("svu.json", Json{record({0, 1}), second}.dump())); });
  };
  EXPECT_THAT(refusal_of("timecodes", {5, 2}), HasSubstr("record 2: the clip [5,2]"));
  EXPECT_THAT(refusal_of("timecodes", {"soon", 2}), HasSubstr("\"soon\" is no time"));
  EXPECT_THAT(refusal_of("videos", {"a.mp4", "b.mp4"}), HasSubstr("one video"));
  EXPECT_THAT(refusal_of("messages", Json::array()), HasSubstr("one turn"));
  EXPECT_THAT(refusal_of("split", "test"), HasSubstr("another split"));
  EXPECT_THAT(refusal_of("tag", 3), HasSubstr("record 2 is no SVU-31K record"));
}

TEST(Anthology, GivesAVideoFilesFramesByTimeAndItsDescriptionsAsKeysteps) {
  const Scratch scratch;
  fs::create_directory(scratch / "films");
  ffmpeg(scratch, counting_video("10", 4) + "-pix_fmt yuv420p films/глаз.mp4");
  const auto open = [&](const Json& timecodes) {
    return std::make_unique<Anthology>(
        read_instructions(scratch.write("svu.json", Json::array({record(timecodes)}).dump())), Sampling{2});
  };
  const auto source = open({1, -1});
  EXPECT_EQ(source->get_sequence_info(0)->frames(), 8);
  EXPECT_EQ(source->get_sequence_info(0)->keysteps, (std::vector<Keystep>{{1, 4, "", "That."}}));
  const ImageBatch images =
      source->read(std::array<FrameRef, 2>{{{0, 7}, {0, 2}}}, std::array{Stream::microscope}).begin()->second;
  EXPECT_EQ(number_on(images.frame(0)), 35);
  EXPECT_EQ(number_on(images.frame(1)), 10);
  EXPECT_THAT(refusal([&] { open({9, 12})->get_sequence_info(0); }),
              HasSubstr("starts at 9 s, but the video ends at 4 s"));
}

}  // namespace
}  // namespace vitreo
