// What must hold for any input, tried on many that a fixed seed draws.
#include "core/json_limits.h"
#include "core/text.h"
#include "data/annotations/alignment.h"
#include "data/annotations/annotation_file.h"
#include "data/annotations/phases.h"
#include "data/label_table.h"
#include "data/subtitles.h"
#include "tests/support/awkward_text.h"
#include "tests/support/scratch.h"

namespace vitreo {
namespace {

TEST(AnyLabelTable, ReadsBackAsItWas) {
  const Scratch scratch;
  Random random(Key(1));
  for (int round = 0; round < 100; ++round) {
    std::vector<double> frames(1 + random.index(30));
    std::vector<double> distances;
    std::vector<std::string> phases;
    for (double& frame : frames) {
      frame = static_cast<double>(distances.size());
      distances.push_back(random.chance(0.2) ? kMissing : random.normal() * std::pow(10.0, random.uniform(-6, 18)));
      phases.push_back(awkward_text(random));
    }
    LabelTable table;
    table.add("frame", frames, 0);
    table.add("phase", phases);
    table.add("distance_um", distances, static_cast<int>(random.index(12)));
    const LabelTable read = LabelTable::read_csv(scratch.write("labels.csv", table.to_csv()));
    ASSERT_EQ(read.texts("phase"), phases);
    ASSERT_EQ(read.to_csv(), table.to_csv());
  }
}

TEST(AnyNarration, ReadsBackAsItWas) {
  const Scratch scratch;
  Random random(Key(2));
  for (int round = 0; round < 200; ++round) {
    const auto start_s = static_cast<double>(random.index(200'000'000)) / 1000;
    const std::vector<Cue> cues = {{start_s, start_s, single_spaced("a" + awkward_text(random))}, {1e6, 2e6, "1"}};
    ASSERT_EQ(read_subtitles(scratch.write("a.vtt", to_webvtt(cues))), cues);
  }
}

TEST(AnyFrameNumber, LinesUpWithItsTimeAnHourIn) {
  const Scratch scratch;
  Random random(Key(3));
  constexpr double kFps = 30000.0 / 1001;
  for (int round = 0; round < 10; ++round) {
    const size_t frame = 108'000 + random.index(3000);
    const AnnotationFile sheet(scratch.write("a.csv", fmt::format("start_frame,phase\n0,a\n{},b\n", frame)),
                               AnnotationKind::phases);
    const auto labels = label_frames(align(sheet.read(""), {3800, kFps}).spans, 3800, 1).labels;
    EXPECT_EQ(std::ranges::count(labels, "a"), std::ceil(static_cast<double>(frame) / kFps)) << frame;
  }
}

TEST(Limits, WhatIsPastThemIsRefusedByName) {
  const Scratch scratch;
  std::string many_keys = "{";
  for (size_t i = 0; i <= kMostOrderedKeys; ++i) many_keys += fmt::format("\"{}\": 0,", i);
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {std::string(100000, '['), "nested deeper"}, {many_keys, "more keys"}, {"[1e999]", "too large"}}) {
    EXPECT_THAT(refusal([&] { read_json(scratch.write("a.json", text)); }), HasSubstr(cause));
  }
  EXPECT_EQ(read_json(scratch.write("a.json", Json{"\\", '"' + std::string(99, '[')}.dump())).size(), 2);

  fs::resize_file(scratch.write("long.srt", ""), size_t{65} << 20U);
  EXPECT_THAT(refusal([&] { read_subtitles(scratch / "long.srt"); }), HasSubstr("limit of 64 MiB"));
}

}  // namespace
}  // namespace vitreo
