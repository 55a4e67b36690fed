#include "data/split_file.h"

#include "tests/support/scratch.h"

namespace vitreo {
namespace {

TEST(SplitFile, ReadsAsPeopleSaveIt) {
  const Scratch scratch;
  const SplitFile file(scratch.write(
      "a.csv",
      "\xEF\xBB\xBFOur study\r\nVideo;Surgeon;Split\r\nvideos/Case 1.2.MP4;Ames;Val\r\n\r\nb;Bo;TEST\r\nb;bo.;test"));
  EXPECT_EQ(file.find("case 1.2"), (SplitEntry{Role::validation, "ames"}));
  EXPECT_EQ(file.find("B.mov"), (SplitEntry{Role::test, "bo"}));
  EXPECT_FALSE(file.find("case 1"));
}

TEST(SplitFile, ContradictionsAreNamed) {
  const Scratch scratch;
  const std::map<std::string, std::string> cases = {
      {"video,split\na,train\na,test", "a.csv:3: says something else"},
      {"video,split\na,trian", "a.csv:2: the split must be one of"},
      {"video,surgeon,split\na,x,train\nb,x,test", "puts surgeon \"x\" in test"},
      {"video,surgeon,patient\na,x,y", "name the column to split by"},
      {"video,group\na,", "has no group"},
      {"video\na", "a 'split' or a 'group' column"}};
  for (const auto& [text, cause] : cases)
    EXPECT_THAT(refusal([&] { SplitFile(scratch.write("a.csv", text)); }), HasSubstr(cause));
}

}  // namespace
}  // namespace vitreo
