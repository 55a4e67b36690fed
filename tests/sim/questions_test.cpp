#include "sim/surgery/words/questions.h"

#include "sim/scene.h"
#include "sim/simulator.h"
#include "sim/surgery/words/facts.h"
#include "tests/support/scratch.h"

namespace vitreo {
namespace {

TEST(Questions, AnswersFollowFromTheLabelsAndEvents) {
  Sequence sequence{.fps = 1};
  sequence.labels.add("action", {"insert_trocar", "stain", "wash", "scrape", "pull", "pull"});
  sequence.labels.add("instrument", {"", "cannula", "cutter", "scraper", "forceps", "forceps"});
  sequence.labels.add("distance_um", {kMissing, 2000, 1200, 40, 300, 900}, 0);
  sequence.keysteps = {{0, 1, "anterior_preparation"}, {1, 3, "membrane_identification"}, {3, 6, "membrane_peeling"}};
  sequence.details = Json::parse(R"({"settings": {"instruments.dye": "icg"}, "events": [
      {"time_s": 3.5, "kind": "grasp"}, {"time_s": 4.2, "kind": "tear"}, {"time_s": 5.1, "kind": "grasp"}]})");
  std::map<std::string, std::string> answers;
  for (const Fact& fact : facts_about(sequence))
    answers[fmt::format("{} {}{}", fact.clip ? fact.clip->start_s : -1, fact.kind, fact.subject)] = fact.answer;
  EXPECT_THAT(answers, testing::IsSupersetOf(
                           std::map<std::string, std::string>{{"-1 summary", "Port placement, staining and peeling."},
                                                              {"0 dye", "Not visible."},
                                                              {"0 closest", "Not visible."},
                                                              {"1 dye", "Indocyanine green."},
                                                              {"1 closest", "Over 1 mm away."},
                                                              {"1 plan", "Peeling, to free the macula."},
                                                              {"1 happensscrape", "No."},
                                                              {"3 happensscrape", "Yes."},
                                                              {"3 instruments", "Scraper and forceps."},
                                                              {"3 closest", "Within 0.1 mm."},
                                                              {"3 grasps", "Two."},
                                                              {"3 tear", "Yes."},
                                                              {"3 prerequisites", "Staining."},
                                                              {"3 plan", "Not visible."}}));
}

TEST(Questions, AreBalancedAndTheirWordingsAreHeldOut) {
  Simulator simulator(load_scene({"tiny", {}}), 0, 24);
  const std::vector<size_t> indices = every_index(simulator);
  std::map<Wordings, std::set<std::string>> wordings;
  std::map<std::string, std::map<std::string, int>> counts;
  for (const Wordings side : {Wordings::training, Wordings::held_out}) {
    for (const auto& video : simulated_questions(simulator, indices, side, Key())) {
      for (const Instruction& asked : video) {
        wordings[side].insert(asked.question);
        EXPECT_THAT(asked.question, testing::Not(testing::ContainsRegex("[{}]")));
        if (asked.exact && asked.clip && !asked.names_event)
          ++counts[asked.kind + (asked.clip->start_s == 0 ? " first" : "")][asked.answer];
      }
    }
  }
  for (const std::string& question : wordings[Wordings::held_out])
    EXPECT_FALSE(wordings[Wordings::training].contains(question));
  EXPECT_GE(counts.size(), 10);
  for (const auto& [kind, by_answer] : counts) {
    int all = 0;
    for (const auto& [answer, count] : by_answer) all += count;
    for (const auto& [answer, count] : by_answer) EXPECT_LE(2 * count, all) << kind << ": " << answer;
  }
  for (const auto& [action, phrases] : question_words()["events"].items())
    EXPECT_EQ(std::set<std::string>(phrases.begin(), phrases.end()).size(), phrases.size()) << action;
}

}  // namespace
}  // namespace vitreo
