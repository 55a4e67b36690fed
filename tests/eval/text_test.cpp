#include "eval/text/examination.h"
#include "eval/text/stemmer.h"
#include "tests/support/chat_server.h"
#include "tests/support/scratch.h"

namespace vitreo {
namespace {

std::vector<Worded> pair_of(const std::string& answer, const std::string& reference) {
  return {{words_in(answer), {words_in(reference)}}};
}

/// A WordNet whose only sense has the verbs cut and trim.
fs::path tiny_wordnet(const Scratch& scratch) {
  for (const std::string part : {"noun", "verb", "adj", "adv"}) {
    const bool verb = part == "verb";
    scratch.write("index." + part, verb ? "  1 licence\ncut v 1 0 1 0 00000000\ntrim v 1 0 1 0 00000000\n" : "");
    scratch.write("data." + part, verb ? "00000000 35 v 03 cut 0 trim 0 cut_back 0 000 | shorten\n" : "");
    scratch.write(part + ".exc", "");
  }
  return scratch.path();
}

TEST(TextScores, WordsLosePunctuationAndCase) {
  EXPECT_EQ(words_in("The SURGEON’s 25-gauge tip, 0.1 mm… (Глаз). - "),
            (Words{"the", "surgeon's", "25-gauge", "tip", "0.1", "mm", "глаз"}));
}

TEST(TextScores, StemsArePorters) {
  for (const auto& [word, stem] : std::map<std::string, std::string>{{"caresses", "caress"},
                                                                     {"ponies", "poni"},
                                                                     {"hopping", "hop"},
                                                                     {"filing", "file"},
                                                                     {"agreed", "agre"},
                                                                     {"relational", "relat"},
                                                                     {"adoption", "adopt"},
                                                                     {"controlling", "control"},
                                                                     {"dying", "die"}})
    EXPECT_EQ(porter_stem(word), stem);
}

TEST(TextScores, FollowTheirFormulas) {
  const auto pair = pair_of("a b c d x", "a b c d e f");
  EXPECT_NEAR(bleu_4(pair), std::pow(4. / 5 * 3 / 4 * 2 / 3 * 1 / 2, 0.25) * std::exp(1 - 6. / 5), 1e-8);
  EXPECT_NEAR(rouge_l(pair), 2.44 * 0.8 * (4. / 6) / (4. / 6 + 1.44 * 0.8), 1e-12);
  // Of two unrelated references, one is matched in full and the other not at all.
  EXPECT_NEAR(cider_d(std::array{pair_of("a b c d", "a b c d")[0], pair_of("", "e f g h")[0]}), 5, 1e-12);

  const Scratch scratch;
  // One word matches as it is, one as a stem and one as a synonym, in two runs.
  const double mean = 0.75 * 1 / (0.9 * 0.75 + 0.1 * 1);
  EXPECT_NEAR(meteor(pair_of("flaps forceps cuts then", "forceps trimmed flap"), WordNet(tiny_wordnet(scratch))),
              mean * (1 - 0.5 * std::pow(2. / 3, 3)), 1e-12);
}

TEST(TextScores, TheJudgesFailedRepliesAreCountedAndLeftOutOfItsMeans) {
  const Scratch scratch;
  const LoopbackServer server([](const std::string& request) {
    const int score = request.contains("Blue") ? 5 : request.contains("Red") ? 2 : 9;
    return chat_reply(Json{{"correctness", score}, {"detail", 3}, {"context", 3}, {"temporal", 1}}.dump());
  });
  const auto answers = read_answers(scratch.write("answers.json", R"([
      {"answer": "Blue.", "answer_gt": ["green", "blue"], "tag": "a", "exact": true},
      {"answer": "Red", "answer_gt": "green", "tag": "b", "exact": true},
      {"answer": "", "answer_gt": "green", "tag": "b"}])"));
  const Json scores = TextScorer({tiny_wordnet(scratch), {server.url, "judge"}}, scratch / "replies").score(answers);
  EXPECT_EQ(scores["judge"],
            Json({{"correctness", 3.5}, {"detail", 3}, {"context", 3}, {"temporal", 1}, {"failed", 1}}));
  EXPECT_EQ(scores["exact_accuracy"], 0.5);
  EXPECT_EQ(scores["by_tag"]["a"]["rouge_l"], 1);
  EXPECT_EQ(scores["by_tag"]["b"]["rouge_l"], 0);
  EXPECT_THAT(refusal([&] { read_answers(scratch.write("bad.json", R"([{"answer": "x"}])")); }), HasSubstr("row 1"));
}

TEST(TextScores, FoundAndGivenClipsAreScoredApart) {
  const Scratch scratch;
  const Instruction named{"?", "Yes.", kPerceptionTag, TimeSpan{10, 20}, "tear", true, true};
  const Examination examination{{{"a", named, Asking::given_clip, named.clip, "yes"},
                                 {"b", named, Asking::given_clip, named.clip, "Yes."},
                                 {"a", named, Asking::found_clip, TimeSpan{10, 15}, "No."},
                                 {"b", named, Asking::found_clip, TimeSpan{14, 24}, "No."}}};
  TextScorer scorer({tiny_wordnet(scratch), {}}, {});
  const Json metrics = examination.metrics(scorer);
  EXPECT_EQ(metrics["given_clip"]["exact_accuracy"], 1);
  EXPECT_EQ(metrics["found_clip"]["exact_accuracy"], 0);
  EXPECT_EQ(metrics["found_clip"]["clips_found"], 0.5);
  EXPECT_EQ(metrics["found_clip"]["intervals_95"]["clips_found"], Json({0, 1}));
}

}  // namespace
}  // namespace vitreo
