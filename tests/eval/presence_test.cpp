#include "eval/metrics/presence.h"

#include <gmock/gmock.h>

#include "eval/metrics/tally.h"
#include "tests/support/scratch.h"

namespace vitreo {
namespace {

using Names = std::vector<std::string>;

LabelTable make_estimates() {
  LabelTable table;
  table.add("phase", Names{"peel", "peel", "stain", "stain"});
  table.add("distance_um", {100, 900, 300, 400}, 1);
  table.add("jaw_closure", {0.1, 0.2, 0.3, 0.4}, 4);
  table.add("forceps_confidence", {0.9, 0.1, 0.2, 0.1}, 4);
  table.add("in_domain_confidence", {1, 1, 1, 0.2}, 4);
  table.add("instrument_confidence", {0.9, 0.3, 0.8, 0.2}, 4);
  return table;
}

LabelTable make_presence_truth() {
  LabelTable table;
  table.add("instrument", Names{"forceps", "forceps", "cannula", ""});
  table.add("distance_um", {100, -100, 300, kMissing}, 1);
  return table;
}

TEST(Abstention, EmptiesEachColumnByItsOwnConfidence) {
  using testing::IsNan;
  const LabelTable predictions = apply_abstention(make_estimates());
  EXPECT_THAT(predictions.texts("phase"), testing::ElementsAre("peel", "peel", "stain", ""));
  EXPECT_THAT(predictions.numbers("distance_um"), testing::ElementsAre(100, IsNan(), 300, IsNan()));
  EXPECT_THAT(predictions.numbers("jaw_closure"), testing::ElementsAre(0.1, IsNan(), IsNan(), IsNan()));
}

TEST(Abstention, ChangesNoErrorAndPresenceIsScoredApart) {
  const LabelTable restored = restore_raw_estimates(apply_abstention(make_estimates()));
  const Json metrics = Tally(make_presence_truth(), restored, "video").summary();
  EXPECT_NEAR(metrics["distance"]["mae_um"], 1000.0 / 3, 1e-9);
  EXPECT_EQ(metrics["distance"]["by_height"][0]["frames"], 2) << "a tip inside the retina is in the first bin";
  EXPECT_EQ(metrics["presence"], Json({{"instrument_recall", 2.0 / 3},
                                       {"instrument_specificity", 1.0},
                                       {"forceps_recall", 0.5},
                                       {"forceps_specificity", 1.0},
                                       {"in_domain_recall", 0.75}}));
}

TEST(Abstention, RawEstimatesAndConfidencesMayHaveDecimalCommas) {
  const Scratch scratch;
  scratch.write("p.csv", "distance_um;instrument_confidence;raw_distance_um\n;0,25;20,5\n");
  const LabelTable restored = restore_raw_estimates(LabelTable::read_csv(scratch / "p.csv"));
  EXPECT_EQ(restored.number("distance_um", 0), 20.5);
  EXPECT_EQ(restored.number("instrument_confidence", 0), 0.25);
}

TEST(PresenceLabels, AMissingLabelIsNotAnAbsentInstrument) {
  LabelTable labels = make_presence_truth();
  EXPECT_THAT(get_presence_labels(labels).instrument, testing::ElementsAre(1, 1, 1, 0));
  labels.remove("instrument");
  EXPECT_THAT(get_presence_labels(labels).instrument, testing::ElementsAre(1, 1, 1, testing::IsNan()));
  EXPECT_THAT(get_presence_labels(labels).forceps, testing::Each(testing::IsNan()));
}

TEST(PresenceConfidences, SmoothingRemovesAFlickerAndKeepsAnEdge) {
  EXPECT_THAT(smooth_confidences({1, 0, 1, 1, 0, 0, 0}, 2), testing::ElementsAre(1, 1, 1, 1, 0, 0, 0));
  EXPECT_THAT(smooth_confidences({1, 0, 1}, 1), testing::ElementsAre(1, 0, 1));
}

}  // namespace
}  // namespace vitreo
