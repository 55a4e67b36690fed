// The closer figures: heights, intervals, the timing of grasps, retrieval and means over seeds.
#include <gmock/gmock.h>

#include "eval/metrics/latent.h"
#include "eval/metrics/tally.h"
#include "eval/report/comparison.h"

namespace vitreo {
namespace {

LabelTable table(const std::map<std::string, std::vector<double>>& columns) {
  LabelTable made;
  for (const auto& [name, values] : columns) made.add(name, values, 4);
  return made;
}

TEST(Figures, DistanceIsToldByHeightByWhatTheScanShowsAndAgainstItsInterval) {
  const LabelTable truth = table({{"distance_um", {50, 150, 900, 900, 3000}},
                                  {"oct_tip_row", {9, 9, 9, kMissing, kMissing}},
                                  {"oct_surface_row", {9, 9, 9, 9, 9}},
                                  {"oct_loss_db", {0, 45, 3, 0, 0}}});
  const LabelTable predicted = table({{"distance_um", {60, 100, 930, 1000, 2500}},
                                      {"distance_low_um", {40, 90, 900, 990, 0}},
                                      {"distance_high_um", {70, 110, 940, 1010, 4000}}});
  const Json distance = Tally(truth, predicted, "v").summary()["distance"];
  EXPECT_EQ(distance["share_in_scan"], 0.5);
  EXPECT_EQ(distance["mae_um_in_scan"], (10 + 30) / 2);
  EXPECT_EQ(distance["mae_um_out_of_scan"], (50 + 100) / 2);
  EXPECT_EQ(distance["coverage_90"], 0.6);
  EXPECT_EQ(distance["by_height"][0],
            Json({{"from_um", 0}, {"to_um", 200}, {"frames", 2}, {"mae_um", 30}, {"bias_um", -20}}));
  EXPECT_EQ(distance["by_height"][2]["bias_um"], -500);
}

TEST(Figures, GraspsAndReleasesAreTimedButNotAcrossACut) {
  const std::vector<double> times_s = {0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5};
  const LabelTable truth = table(
      {{"time_s", times_s}, {"cut", {0, 0, 0, 0, 0, 0, 0, 0, 0, 1}}, {"jaw_closure", {0, 1, 1, 1, 0, 0, 0, 0, 0, 1}}});
  const LabelTable predicted = table({{"time_s", times_s}, {"jaw_closure", {0, 0.7, 0.9, 0.7, 1, 1, 1, 1, 0, 1}}});
  const Json summary = Tally(truth, predicted, "v").summary();
  EXPECT_EQ(summary["grasp"], Json({{"recall", 1}, {"precision", 1}, {"offset_s", 0.5}}));
  EXPECT_EQ(summary["release"], Json({{"recall", 0}, {"precision", 0}, {"offset_s", nullptr}}));
}

TEST(Figures, RetrievalMatchesFramesByIdentityAndTextsByWording) {
  const Embedding x = {1, 0, 0};
  const Embedding y = {0, 1, 0};
  const Embedding z = {0, 0, 1};
  const std::vector<LatentItem> items = {
      {"a", "one", {{Modality::text, x}, {Modality::microscope, x}, {Modality::oct, x}}},
      {"a", "one", {{Modality::text, x}, {Modality::microscope, z}, {Modality::oct, y}}},
      {"b", "two", {{Modality::text, y}, {Modality::microscope, y}, {Modality::oct, z}}}};
  const Json metrics = retrieval_metrics(items);
  EXPECT_EQ(metrics["text_to_microscope"]["recall_at_1"], 1);
  EXPECT_EQ(metrics["text_to_oct"]["recall_at_1"], 0.5);
  EXPECT_NEAR(metrics["text_to_oct"]["chance_at_1"], 0.5, 1e-9);
  EXPECT_NEAR(metrics["microscope_to_oct"]["recall_at_1"], 1.0 / 3, 1e-9);
  EXPECT_NEAR(metrics["microscope_to_oct"]["matched_distance"], 2.0 / 3, 1e-6);
  EXPECT_EQ(metrics["microscope_to_text"]["gallery"], 2);

  // Three points lie in a plane, so the map keeps their distances.
  const auto map =
      latent_map({{"", "", {{Modality::oct, x}}}, {"", "", {{Modality::oct, y}}}, {"", "", {{Modality::oct, z}}}});
  EXPECT_NEAR(std::hypot(map.at(0).place[0] - map.at(2).place[0], map.at(0).place[1] - map.at(2).place[1]),
              std::sqrt(2), 1e-4);
}

TEST(Figures, MarginsFollowStudentsT) {
  EXPECT_TRUE(std::isnan(mean_margin_95({1})));
  EXPECT_NEAR(mean_margin_95({1, 2, 3}), 4.303 / std::sqrt(3), 1e-3);
  EXPECT_NEAR(mean_margin_95({-1, -1, -1, -1, -1, 0, 1, 1, 1, 1, 1}), 2.228 / std::sqrt(11), 1e-3);
}

}  // namespace
}  // namespace vitreo
