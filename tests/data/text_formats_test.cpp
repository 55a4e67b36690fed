#include "data/csv.h"
#include "data/subtitles.h"
#include "tests/support/scratch.h"

namespace vitreo {
namespace {

TEST(Labels, FilesAsPeopleSaveThemGiveTheCleanResult) {
  const Scratch scratch;
  const std::string clean = "frame,phase,distance_um\n0,peeling,12.5\n1,,\n";
  for (const std::string_view saved :
       {"\xEF\xBB\xBF"
        "frame,phase,distance_um\r\n0,peeling,12.5\r\n1,,",
        "Case 7, left eye\n\nFrame;Phase;Distance UM;\n0;peeling;12,5;\n;;;\n1;;;\n\n",
        "frame\tphase\tdistance_um\r0\tpeeling\t1.25e1\r1\t\tNaN\r",
        "\"frame\", \"phase\", \"distance_um\"\n\"0\", \"peeling\", \"12,5\"\n1 , , \n"}) {
    EXPECT_EQ(LabelTable::read_csv(scratch.write("labels.csv", saved)).to_csv(), clean) << saved;
  }
}

TEST(Labels, FaultsAreNamedWithTheirLine) {
  const Scratch scratch;
  const std::map<std::string, std::string> cases = {
      {"frame,distance_um\n0,1\n1,far\n", "labels.csv:3: distance_um must be a number"},
      {"frame,distance_um\n0,\"1,250\"\n", "decimals or thousands"},
      {"frame,distance_um\n0,12,5\n", "labels.csv:2: has 3 cells"},
      {"frame,distance_um\n0\n", "has 1 cells"},
      {"frame,phase\n0,\"peeling\n", "never closed"},
      {"frame,Frame\n0,0\n", "two columns"},
      {"a,b\n0,0\n", "no header row"}};
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(refusal([&] { LabelTable::read_csv(scratch.write("labels.csv", text)); }), HasSubstr(cause));
  }
}

TEST(Labels, TextStaysTextAndReadsBack) {
  const Scratch scratch;
  const std::vector<std::string> texts = {"=1+1", "'=x", "@cmd", "-a", "a,b;\"c\"\nd", " padded ", "'plain", "пилинг"};
  LabelTable table;
  table.add("frame", std::vector<double>(texts.size(), -1), 0);
  table.add("phase", texts);
  EXPECT_THAT(table.to_csv(), HasSubstr("\n-1,'=1+1\n"));
  EXPECT_EQ(LabelTable::read_csv(scratch.write("labels.csv", table.to_csv())).texts("phase"), texts);
}

TEST(Subtitles, SubRipAndWebVttGiveTheSameCues) {
  const Scratch scratch;
  const std::vector<Cue> cues = {{1.5, 3, "Grasp & lift <slowly>"}, {3661, 3662.25, "Two lines"}};
  EXPECT_EQ(read_subtitles(scratch.write("a.vtt", to_webvtt(cues))), cues);
  EXPECT_EQ(read_subtitles(
                scratch.write("a.srt",
                              "\xEF\xBB\xBF"
                              "1\r\n00:01,500 --> 00:03,000 align:start\r\n<i>Grasp</i> & lift &lt;slowly&gt;\r\n\r\n"
                              "2\r\n01:01:01,000 --> 01:01:02,250\r\nTwo\r\nlines")),
            cues);
  EXPECT_THAT(refusal([&] { read_subtitles(scratch.write("b.srt", "1\n00:01:05,000 --> 00:01:03,200\nx")); }),
              HasSubstr("b.srt:2: the cue ends (00:01:03.200) before it starts (00:01:05.000)"));
}

}  // namespace
}  // namespace vitreo
