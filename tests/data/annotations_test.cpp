#include "data/annotations/alignment.h"
#include "data/annotations/annotation_file.h"
#include "data/annotations/keysteps.h"
#include "data/annotations/narration.h"
#include "data/annotations/phases.h"
#include "data/importing/name_index.h"
#include "tests/support/scratch.h"

namespace vitreo {

void PrintTo(const Keystep& step, std::ostream* out) {  // NOLINT(readability-identifier-naming): GoogleTest's name
  *out << fmt::format("{} to {}: {:?} {:?}", step.start_s, step.end_s, step.phase, step.text);
}

namespace {

using testing::ElementsAre;
using Spans = std::vector<Keystep>;

class Annotations : public testing::Test {
 protected:
  /// Against a video of 100 s at 25 frames/s.
  Spans spans(std::string_view text, double label_fps = 0, AnnotationKind kind = AnnotationKind::phases) const {
    const AnnotationFile sheet(scratch.write("a.csv", text), kind);
    return align(sheet.read(sheet.list_videos().at(0)), {100, 25, {}, label_fps}).spans;
  }

  Spans narration(const std::string& name, std::string_view text) const {
    return align(read_transcript(scratch.write(name, text)), {100, 25}).spans;
  }

  /// "a" until 65 s, then "b".
  static std::string frame_by_frame(int frames, int fps, bool numbered, int stride = 1) {
    std::string text = numbered ? "Frame\tPhase\n" : "";
    for (int frame = 0; frame < frames; frame += stride) {
      text += (numbered ? fmt::format("{}\t", frame) : "") + (frame < 65 * fps ? "a\n" : "b\n");
    }
    return text;
  }

  Scratch scratch;
  const Spans clean = {{0, 65, "a"}, {65, 100, "b"}};
};

TEST_F(Annotations, EveryLayoutAndUnitGivesTheSameSegments) {
  for (const std::string_view text : {
           "start_s,end_s,phase\n0,65,a\n65,100,b\n",
           "video_id,start,end,split,surgery_id,phase_id\r\ncase_2,0,65,train,5,a\r\ncase_2,65,100.0,train,0,b\r\n",
           "VideoID;FrameNo;Phase\n269;0;a\n269;1625;b\n",
           "caseId,comment,frame,endFrame,sec,endSec\n4687,a,0,1624,0,65\n4687,b,1625,2499,65,100\n",
           "Case 7\n\nPhase;Start (mm:ss);End (mm:ss);Notes\nb;1:05;end;\n;;;\na;0:00;00:01:05,0;hard\n",
           "Label\tBegin time\tDuration\na\t0,0\t65,0\nb\t65,0\t35\n",
           "video,start_frame,end_frame,phase\nx,0,1624,a\n,1625,2499,b\n",
           "start_ms,phase\n0,a\n65000,b",
           "from,to,step\n0:00,,a\n65,1:41,b\n",
           "Chapters\n0:00 a\n1:05 - b\n",
           "0:00-1:05 a\n1:05 – 1:40: b\n",
           "0.000000\t65.000000\ta\n65,000000\t100,000000\tb\n",
           "0,65,a\n65,100,b\n",
           "Marker Name,Description,In,Out\na,x,00:00:00:00,00:01:05:00\nb,y,00:01:05:00,00:01:40:00\n",
           "Marker Name,In,Out\na,01:00:00:00,01:00:00:00\nb,01:01:05:00,01:01:05:00\n",
           "phase,step,start,end\na,x,0,30\n,y,30,65\nb,z,65,100\n",
           "Observation id,Description,Behavior,Start (s),Stop (s),Comment start\no,left,a,0,65,\no,left,b,65,100,ok\n",
           "Time offset (s),0\n\nTime,Behavior,Status\n0,a,START\n9,bleed,POINT\n65,b,START\n65,a,STOP\n100,b,STOP\n",
           "tool\t\t3.0\t9.0\t6.0\tforceps\nphase\t\t0.0\t65.0\t65.0\ta\nphase\t\t65.0\t100.0\t35.0\tb\n",
           "tier\t\t00:00:00.000\t0\t00:01:05.000\t65000\ta\ntier\t\t00:01:05.000\t65000\t00:01:40.000\t100000\tb\n",
           "Begin Time - ss.msec\tEnd Time - ss.msec\tdefault\n0.0\t65.0\ta\n65.0\t100.0\tb\n",
           "von,bis,Schritt\n0,65,a\n65,100,b\n",
           "start,end,comment,Surgical phase (EN)\n0,65,slow,a\n65,100,fast,b\n",
           "patient,start,phase\n4687,0,a\u00A0\n4687,65,b\n",
       }) {
    EXPECT_EQ(label_frames(spans(text), 500, 5).labels, label_frames(clean, 500, 5).labels) << text;
  }
  EXPECT_EQ(spans(frame_by_frame(2500, 25, true)), clean);
  EXPECT_EQ(spans(frame_by_frame(2500, 25, true, 25)), clean);
  EXPECT_EQ(spans(frame_by_frame(2500, 25, false)), clean);
}

TEST_F(Annotations, ColumnOverridesTakeNamesNumbersAndUnits) {
  const fs::path path = scratch.write("a.csv", "von,bis,Notiz,Schritt\n0,65000,x,a\n65000,100000,y,b\n");
  for (const char* columns : {"start_ms=von,end=bis,phase=Schritt", "start_ms=1,end=2,phase=4"}) {
    const AnnotationTrack track =
        AnnotationFile(path, AnnotationKind::phases, parse_column_overrides(columns)).read("");
    EXPECT_EQ(align(track, {100, 25}).spans, clean) << columns;
    EXPECT_EQ(track.columns, "start=von,end=bis,phase=schritt");
  }
  EXPECT_THAT(
      refusal([&] { AnnotationFile(path, AnnotationKind::phases, parse_column_overrides("start=von,phase=Stufe")); }),
      HasSubstr("--columns names \"Stufe\""));
  EXPECT_THAT(refusal([] { parse_column_overrides("colour=a"); }), HasSubstr("expected KEY=COLUMN"));
}

TEST_F(Annotations, AnEmptyPhaseWithoutAStepColumnIsUnlabelled) {
  EXPECT_EQ(spans("start,end,phase,notes\n0,65,a,fine\n65,100,,camera out\n"), (Spans{{0, 65, "a"}, {65, 100, ""}}));
}

TEST_F(Annotations, NtscTimecodesCountFrames) {
  const auto read_start_s = [&](const std::string& timecode, const std::string& origin) {
    const AnnotationFile file(scratch.write("a.csv", "in,phase\n" + timecode + ",a\n"), AnnotationKind::phases);
    return align(file.read(""), {4000, 30000.0 / 1001, {}, 0, [&] { return origin; }}).spans.at(0).start_s;
  };
  EXPECT_NEAR(read_start_s("01:00:00:15", ""), 108015 * 1001 / 30000.0, 1e-6);
  EXPECT_NEAR(read_start_s("01:00:00;00", ""), 107892 * 1001 / 30000.0, 1e-6);
  EXPECT_NEAR(read_start_s("00:01:00;02", ""), 1800 * 1001 / 30000.0, 1e-6);
  EXPECT_NEAR(read_start_s("14:30:10:00", "14:30:00:00"), 10.01, 1e-6);
}

TEST_F(Annotations, WorkbooksGiveTheSegmentsOfTheirTable) {
  for (const char* name : {"inline/sheet.xlsx", "shared/sheet.xlsx", "sheet.xls", "sheet.ods"}) {
    const AnnotationFile file(fs::path("tests/sanitize/seeds/workbook") / name, AnnotationKind::phases);
    const auto labels = label_frames(align(file.read(""), {100, 25}).spans, 200, 2).labels;
    EXPECT_EQ(std::ranges::count(labels, "Core vitrectomy"), name == std::string("sheet.xls") ? 130 : 131) << name;
    EXPECT_EQ(labels.back(), "ILM peel") << name;
  }
  EXPECT_THAT(refusal([&] { AnnotationFile(scratch.write("a.xlsx", "start,phase"), AnnotationKind::phases); }),
              HasSubstr("save the worksheet as CSV"));
}

TEST_F(Annotations, NarrationKeepsComparisonsAndDropsOnlyMarkup) {
  for (const std::string text : {"IOP <25 mmHg, gap >2 mm", "<a third, >half", "x<y and z>1"})
    EXPECT_EQ(narration("a.srt", "00:01,0 --> 00:02,0\n<i>" + text + "</i>").at(0).text, text);
  EXPECT_EQ(narration("a.srt", "00:01,0 --> 00:02,0\n<font color=\"red\">5 &#181;m</font>").at(0).text, "5 µm");
}

TEST_F(Annotations, HighlightedWordsGiveEachSentenceOnce) {
  EXPECT_EQ(
      narration(
          "a.srt",
          "00:01,0 --> 00:02,0\n[SPEAKER_01]: <u>Pull</u> now\n\n00:02,0 --> 00:03,0\n[SPEAKER_01]: Pull now\n\n"
          "00:03,0 --> 00:04,0\n[SPEAKER_01]: Pull <u>now</u>\n\n00:04,0 --> 00:05,0\n[SPEAKER_01]: <u>Pull</u> now\n"),
      (Spans{{1, 4, "", "Pull now"}, {4, 5, "", "Pull now"}}));
}

TEST_F(Annotations, WhisperNonFiniteFieldsAndInventedLastSegmentAreIgnored) {
  const auto make_json = [](int last_start_s) {
    return fmt::format(R"({{"segments": [{{"start": 1, "end": 2, "text": "NaN \"x", "a": NaN, "b": -Infinity}},
                           {{"start": {0}, "end": {0}, "text": "Thanks"}}]}})",
                       last_start_s);
  };
  EXPECT_EQ(narration("a.json", make_json(120)), (Spans{{1, 2, "", "NaN \"x"}}));
  EXPECT_THAT(refusal([&] { narration("a.json", make_json(140)); }), HasSubstr("the video lasts 100.0 s"));
}

TEST_F(Annotations, AFewFramesTooManyAreCutButARealMismatchGivesBothLengths) {
  EXPECT_EQ(spans(frame_by_frame(2504, 25, true)), clean);
  EXPECT_THAT(refusal([&] { spans(frame_by_frame(3000, 25, true)); }),
              HasSubstr("run to 120.0 s, but the video lasts 100.0 s"));
}

TEST_F(Annotations, LabelsAtAnotherRateAreRefusedUntilItIsStated) {
  const std::string slow = frame_by_frame(100, 1, false);
  EXPECT_THAT(refusal([&] { spans(slow); }),
              testing::AllOf(HasSubstr("run to 4.0 s"), HasSubstr("--label-fps (1 would fit)")));
  EXPECT_THAT(refusal([&] { spans(slow, 2); }), HasSubstr("run to 50.0 s"));
  EXPECT_EQ(spans(slow, 1), clean);
  EXPECT_EQ(spans("start,phase\n0,a\n325,b\n", 5), clean);
}

TEST_F(Annotations, FrameNumbersFollowTheVideosOwnUnevenTimes) {
  const AnnotationFile sheet(scratch.write("a.csv", "frame,phase\n0,a\n2,b\n"), AnnotationKind::phases);
  EXPECT_EQ(align(sheet.read(""), {100, 0.04, [] { return std::vector<double>{0, 1, 65, 66}; }}).spans, clean);
}

TEST_F(Annotations, FaultsAndAmbiguitiesAreNamed) {
  const std::map<std::string, std::string> cases = {
      {"start,end,phase\n0,1625,a\n1625,2500,b\n", "start_frame"},
      {"start,end,phase\n0,1.05,a\n1.05,1.40,b\n", "name the unit"},
      {"frame,phase\n0,a\n65,b\n", "--label-fps"},
      {"start,phase\n00:00:00,a\n01:05:00,b\n", "a spreadsheet may have turned"},
      {"start,end,phase\n0,5,a\n50,40,b\n", "a.csv:3: ends (40) before it starts (50)"},
      {"Start;Ende;Phase\n0:00;0:50;a\n1:05;1:40;b\n", "\"ende\" may hold the ends"},
      {"start,phase\n1:75,a\n", "a.csv:2: \"1:75\" is not a time"},
      {"start,phase\n00:01:05:40,a\n", "timecode with frame 40"},
      {"start,phase\n-1,a\n", "negative"},
      {"start,end,phase\n,5,a\n", "a.csv:2: has no start"},
      {"start_s,end_frame,phase\n0,5,a\n", "one unit"},
      {"start,end\n0,5\n", "has no column 'phase'"},
      {"start,end,Schritt,comment\n0,5,a,slow\n5,9,b,fast\n", "any of the columns schritt (\"a\"), comment"},
      {"1,0,5,a\n2,5,12,b\n", "--columns start="},
      {"time,behavior,status\n5,a,STOP\n", "no earlier row starts"},
      {"{\"phases\": []}", "is JSON"},
      {"<?xml version=\"1.0\"?>", "is XML"},
      {"start,phase\n0,F\xE4rbung\n", "iconv -f CP1252"},
      {"\xFF\xFEs", "is UTF-16"},
      {"0:00 a\nand then b\n", "a.csv:2: expected a time"},
      {"0\t5\ta\tby hand\n", "--columns phase="},
      {"", "neither a header"}};
  for (const auto& [text, cause] : cases) EXPECT_THAT(refusal([&] { spans(text); }), HasSubstr(cause)) << text;
}

TEST(Phases, GapsAreUnlabelledAndTheLaterStartWinsAnOverlap) {
  const FramePhases phases =
      label_frames({{2, 3, "inner"}, {1, 5, "outer"}, {4, 6, "next"}, {7, 8, "short"}, {7, 9, "long"}}, 10, 1);
  EXPECT_THAT(phases.labels, ElementsAre("", "outer", "inner", "outer", "next", "next", "", "short", "long", ""));
  EXPECT_EQ(phases.contested, 3);
}

TEST(Phases, EachHasOneSpellingAndASensiblePlace) {
  PhaseNames names;
  EXPECT_EQ(names.name_for("Membrane  Peeling"), "membrane_peeling");
  EXPECT_EQ(names.name_for("Färbung ILM"), "Färbung ILM");
  EXPECT_EQ(names.name_for("FA\u0308RBUNG-ilm"), "Färbung ILM");
  EXPECT_EQ(names.name_for("3.0"), "3");
  EXPECT_EQ(names.name_for("Wash."), "Wash");
  EXPECT_EQ(names.name_for("wash"), "Wash");
  EXPECT_EQ(names.in_order({{"membrane_peeling", ""}}), names_of<Phase>());
  EXPECT_THAT(names.in_order({{"z", "m", "m", "a"}, {"", "m", "a"}}), ElementsAre("z", "m", "a"));
  EXPECT_THAT(names.in_order({{"10", "9", "2"}}), ElementsAre("2", "9", "10"));
  EXPECT_THAT(names.in_order({{""}}), testing::IsEmpty());
}

TEST(Phases, AMapRenamesOrdersAndDrops) {
  const Scratch scratch;
  for (const std::string_view text :
       {"Phase;Meaning\n1;Incision, main\n2;Membrane Peeling\nidle;\n",
        "1,\"Incision, main\"\r\n2,membrane_peeling\r\nIdle,", "To;From\nIncision, main;1\nMembrane peeling;2\n;idle\n",
        "# ours\n1\tIncision, main\t\n2\tmembrane peeling\t\nidle\t\t\n"}) {
    PhaseNames names(scratch.write("map.csv", text));
    EXPECT_EQ(names.name_for("2"), "membrane_peeling") << text;
    EXPECT_EQ(names.name_for("IDLE"), "");
    EXPECT_EQ(names.name_for("7"), "7");
    EXPECT_THAT(names.unmapped(), ElementsAre("7"));
    EXPECT_THAT(names.in_order({{"7", "membrane_peeling", names.name_for("1")}}),
                ElementsAre("Incision, main", "membrane_peeling", "7"));
  }
  EXPECT_EQ(PhaseNames(scratch.write("map.csv", "from,to,remarks\na,b,checked\n")).name_for("a"), "b");
  EXPECT_EQ(PhaseNames(scratch.write("mapping.txt", "0 take\n1 open\n")).name_for("1"), "open");
  EXPECT_THAT(refusal([&] { PhaseNames(scratch.write("map.csv", "a,b\nA,c\n")); }),
              HasSubstr("map.csv:2: \"A\" is already mapped"));
}

TEST_F(Annotations, EveryFormOfNarrationGivesTheSameCues) {
  const Spans cues = {{1.5, 3, "", "Grasp the edge"}, {65, 70, "", "and pull, it's free"}};
  const std::map<std::string, std::string> files = {
      {"a.srt",
       "\xEF\xBB\xBF"
       "1\r\n00:00:01,500 --> 00:00:03,000\r\n{\\an8}<i>Grasp</i>\r\nthe edge\r\n2\r\n00:01:05,000 --> "
       "00:01:10,000\r\nand pull, it's free"},
      {"a.vtt",
       "WEBVTT\n\nNOTE by hand\n\nfirst\n00:01.500 --> 00:03.000 line:0\n<v Dr A>Grasp&nbsp;the edge\n\nNOTE b\n\n"
       "00:04.000 --> 00:05.000\n\nlast\n01:05.000 --> 01:10.000\nand pull, it&#39;s free\n"},
      {"a.json",
       R"({"segments": [{"start": 1.5, "end": 3, "text": " Grasp the edge"}, {"start": 65, "end": 70, "text": " and pull, it's free"}]})"},
      {"b.json", R"({"transcription": [{"offsets": {"from": 1500, "to": 3000}, "text": " Grasp the edge"},
                     {"offsets": {"from": 65000, "to": 70000}, "text": " and pull, it's free"}]})"}};
  for (const auto& [name, text] : files) EXPECT_EQ(narration(name, text), cues) << name;
  for (const std::string_view text :
       {"start\tend\ttext\n1500\t3000\tGrasp the edge\n65000\t70000\tand pull, it's free\n",
        "start,end,text\n1.5,3,\" Grasp the edge\"\n65,70,\"and pull, it's free\"\n"}) {
    EXPECT_EQ(spans(text, 0, AnnotationKind::narration), cues) << text;
  }
  EXPECT_THAT(refusal([&] { narration("c.json", R"({"segments": [{"start": "x"}]})"); }),
              HasSubstr("c.json: segment 1: needs"));
  EXPECT_THAT(refusal([&] { narration("c.srt", "Just words"); }), HasSubstr("has no line of times"));
  EXPECT_THAT(refusal([&] { narration("d.srt", "05:00,0 --> 05:01,0\nlate"); }), HasSubstr("the video lasts 100.0 s"));
}

TEST_F(Annotations, RollingCaptionsGiveEachPhraseOnce) {
  const std::string rolling =
      "WEBVTT\nKind: captions\nLanguage: en\n\n"
      "00:00:01.000 --> 00:00:02.990 align:start position:0%\n \nwe<00:00:01.400><c> grasp</c>\n\n"
      "00:00:02.990 --> 00:00:03.000 align:start position:0%\nwe grasp\n \n\n"
      "00:00:03.000 --> 00:00:04.990\nwe grasp\nand<00:00:03.500><c> pull</c>\n\n"
      "00:00:04.990 --> 00:00:05.000\nand pull\n \n\n"
      "00:00:05.000 --> 00:00:07.000\nand pull\nand<00:00:05.500><c> pull</c>\n";
  EXPECT_EQ(narration("a.vtt", rolling),
            (Spans{{1, 2.99, "", "we grasp"}, {3, 4.99, "", "and pull"}, {5, 7, "", "and pull"}}));
  EXPECT_EQ(narration("b.srt", "00:01,0 --> 00:02,0\nPull.\n\n00:02,0 --> 00:03,0\nPull.\n").size(), 2);
}

TEST(Keysteps, AreDraftedFromPhasesOrElseFromPauses) {
  const std::vector<Cue> cues = {{0, 1, "One."}, {1, 2, "Two."}, {9, 10, "Three."}};
  EXPECT_EQ(draft_keysteps({"a_b", "", "3"}, 0.25, cues),
            (Spans{{0, 4, "a_b", "a b: One. Two."}, {8, 12, "3", "phase 3: Three."}}));
  EXPECT_EQ(draft_keysteps({"", "", ""}, 0.25, cues), (Spans{{0, 2, "", "One. Two."}, {9, 10, "", "Three."}}));
}

TEST(VideoNames, AreFoundAsPeopleWriteThemButNeverGuessed) {
  NameIndex names;
  size_t index = 0;
  for (const char* name : {"case_0269", "Peel 1.5x", "video01", "clip_1", "left/video", "right/video"})
    names.add(name, index++);
  for (const char* name : {"269", "Case 269", "D:\\videos\\CASE_0269.MP4"}) EXPECT_EQ(names.find(name), 0) << name;
  EXPECT_EQ(names.find("peel_1.5x"), 1);
  for (const char* name : {"1", "case_26", "video", ""}) EXPECT_EQ(names.find(name), std::nullopt) << name;
  const auto file = [&](const char* folder, const char* stem) {
    const auto match = names.find_file(folder, stem, "phase phases annotations", "tool");
    return match ? static_cast<int>(match->video) : -1;
  };
  EXPECT_EQ(file("", "video01-phase"), 2);
  EXPECT_EQ(file("a", "case_269_annotations_phases"), 0);
  EXPECT_EQ(file("a/case_0269", "phases"), 0);
  EXPECT_EQ(file("right", "video"), 5);
  EXPECT_EQ(file("", "video01-tool"), -1);
  EXPECT_EQ(file("", "clip_1_2"), -1);
  EXPECT_EQ(file("", "phases_video01"), 2);
  EXPECT_EQ(file("", "2024 export case_269 final"), 0);
  EXPECT_EQ(file("", "case_269b"), -1);
  names.add("op12_microscope", 6);
  EXPECT_EQ(file("", "op12_phases"), 6);
}

}  // namespace
}  // namespace vitreo
