#include <numeric>

#include "core/random.h"
#include "eval/metrics/baselines.h"
#include "eval/metrics/peaks.h"
#include "eval/report/charts.h"
#include "eval/report/evaluation.h"
#include "eval/score.h"
#include "tests/support/scratch.h"
#include "tests/support/toy_source.h"

namespace vitreo {
namespace {

/// One letter a frame; a dot is unlabelled, and an underscore is background.
std::vector<std::string> frames_of(std::string_view letters) {
  std::vector<std::string> labels;
  for (const char letter : letters)
    labels.push_back(letter == '_' ? "background" : std::string(letter == '.' ? 0 : 1, letter));
  return labels;
}

Json phase_scores(std::string_view truth, std::string_view predicted) {
  return PhaseTally(segments_of(frames_of(truth)), segments_of(frames_of(predicted))).summary();
}

LabelTable column(const std::string& name, std::vector<double> values) {
  LabelTable table;
  table.add(name, std::move(values), 6);
  return table;
}

TEST(PhaseMetrics, MatchAWorkedExample) {
  const Json scores = phase_scores("aaaabbbbcc", "aaababbbbb");
  EXPECT_DOUBLE_EQ(scores["accuracy"], 0.6);
  EXPECT_DOUBLE_EQ(scores["mean_precision"], (3.0 / 4 + 3.0 / 6 + 0) / 3);
  EXPECT_DOUBLE_EQ(scores["mean_recall"], (3.0 / 4 + 3.0 / 4 + 0) / 3);
  EXPECT_DOUBLE_EQ(scores["mean_f1"], (0.75 + 0.6 + 0) / 3);
  EXPECT_DOUBLE_EQ(scores["edit"], 0.5);  // abc against abab
  EXPECT_DOUBLE_EQ(scores["f1_at_50"], 2.0 * 2 / 7);
}

TEST(PhaseMetrics, EdgeCasesAreDefined) {
  EXPECT_EQ(phase_scores("aaab", "aaab")["f1_at_50"], 1.0);
  EXPECT_DOUBLE_EQ(phase_scores("aaab", "aaaa")["f1_at_50"], 2.0 / 3);
  EXPECT_EQ(phase_scores("aa..aa", "aabbaa")["mean_f1"], 1.0);
  EXPECT_EQ(phase_scores("aa", "AA")["accuracy"], 1.0);
  EXPECT_EQ(
      PhaseTally(std::vector<Segment>{{"é", 0, 1}}, std::vector<Segment>{{"e\u0301", 0, 1}}).summary()["accuracy"], 1);
  EXPECT_EQ(phase_scores("aa", "a.")["accuracy"], 0.5);
  EXPECT_EQ(phase_scores("__", "__")["edit"], 1.0);
  EXPECT_EQ(phase_scores("_aa_", "aaaa")["edit"], 1.0);
}

TEST(PhaseMetrics, OfAnyLabelsAreSharesThatNeitherNamesNorTheFrameRateChange) {
  Random random(Key(1));
  for (int round = 0; round < 300; ++round) {
    std::array<std::string, 2> letters;
    std::array<std::string, 2> renamed_and_doubled;
    const size_t frames = 1 + random.index(40);
    for (size_t side = 0; side < 2; ++side) {
      while (letters[side].size() < frames) letters[side].append(1 + random.index(6), "abc"[random.index(3)]);
      letters[side].resize(frames);
      for (const char letter : letters[side])
        renamed_and_doubled[side].append(2, static_cast<char>('z' + 'a' - letter));
    }
    const Json scores = phase_scores(letters[0], letters[1]);
    const double same =
        std::inner_product(letters[0].begin(), letters[0].end(), letters[1].begin(), 0.0, std::plus{}, std::equal_to{});
    ASSERT_DOUBLE_EQ(scores["accuracy"], same / static_cast<double>(frames));
    for (const auto& [name, value] : scores.items()) {
      if (!value.is_number()) continue;
      ASSERT_TRUE(value >= 0 && value <= 1) << name;
      ASSERT_NEAR(phase_scores(renamed_and_doubled[0], renamed_and_doubled[1])[name], value, 1e-12) << name;
      ASSERT_EQ(phase_scores(letters[0], letters[0])[name], 1) << name;
    }
  }
}

TEST(ErrorMetrics, BinsKeepTheCommonestStateFromCarryingThem) {
  const Json jaw =
      Tally(column("jaw_closure", {1, 1, 1, 1, 0, kMissing}), column("jaw_closure", {1, 1, 1, 1, 1, 0}), "v")
          .summary()["jaw_closure"];
  EXPECT_DOUBLE_EQ(jaw["mae"], 0.5);

  const Json distance =
      Tally(column("distance_um", {50, 150, 900, 3000}), column("distance_um", {60, 180, 1000, 2500}), "v")
          .summary()["distance"];
  EXPECT_DOUBLE_EQ(distance["mae_um"], (10 + 30 + 100 + 500) / 4.0);
  EXPECT_DOUBLE_EQ(distance["mae_um_within_1mm"], (20 + 100) / 2.0);
  EXPECT_NEAR(distance["mae"], (10 + 30 + 100 + 0) / 4.0 / 2000, 1e-12);
}

TEST(ErrorMetrics, PearsonIsExactAndZeroForAConstant) {
  const auto pearson = [](std::vector<double> predicted) -> double {
    return Tally(column("jaw_closure", {0.1, 0.2, 0.3}), column("jaw_closure", std::move(predicted)), "v")
        .summary()["jaw_closure"]["pearson"];
  };
  EXPECT_NEAR(pearson({0.1, 0.3, 0.2}), 0.5, 1e-9);
  EXPECT_EQ(pearson({0.7, 0.7, 0.7}), 0);
}

TEST(Bootstrap, MatchesTheStandardErrorOverVideos) {
  std::vector<Tally> videos;
  videos.reserve(100);
  for (int i = 0; i < 100; ++i)
    videos.emplace_back(column("distance_um", {0}), column("distance_um", {i % 2 == 0 ? 0.0 : 200.0}), "v");
  const Json interval = bootstrap_intervals(videos)["distance"]["mae_um"];
  EXPECT_NEAR(interval[0], 100 - 1.96 * 10, 3);
  EXPECT_NEAR(interval[1], 100 + 1.96 * 10, 3);
}

TEST(Baselines, UseElapsedTimeAndTheMedian) {
  Baselines baselines;
  for (const char* video : {"abbb", "aabbbbbb", "aaab"}) {
    LabelTable labels;
    labels.add("phase", frames_of(video));
    baselines.learn(labels);
  }
  baselines.learn(column("distance_um", {5, 9000, kMissing, 20}));
  EXPECT_EQ(Baselines::time_only(baselines.fitted(), 8).texts("phase"), frames_of("aabbbbbb"));
  EXPECT_EQ(Baselines::constant(baselines.fitted(), 2).number("distance_um", 1), 20);
}

TEST(Score, PairsVideosByNameAndRefusesMismatches) {
  const Scratch scratch;
  scratch.write("truth/case.1.txt", "a\r\na\r\nb\r\n");
  scratch.write("truth/case.2.csv", "time_s,phase\n0,a\n1,b\n");
  scratch.write("guess/case.1", "### Frame level recognition: ###\na b b");
  const auto score = [&](bool subset) {
    return total_of(score_files(scratch / "truth", scratch / "guess", {.subset = subset})).summary();
  };
  EXPECT_THAT(refusal([&] { score(false); }), HasSubstr("no prediction for the video \"case.2\""));
  EXPECT_DOUBLE_EQ(score(true)["phase"]["accuracy"], 2.0 / 3);

  scratch.write("guess/case.2.csv", "time_s,phase\n0,a\n1,b\n");
  EXPECT_DOUBLE_EQ(score(false)["phase"]["accuracy"], 0.8);
  scratch.write("guess/case.2.csv", "time_s,phase\n0,a\n0.04,b\n");
  EXPECT_THAT(refusal([&] { score(false); }), HasSubstr("time_s 1 in the truth but 0.04"));
  scratch.write("guess/case.2.csv", "time_s,phase\n0,a\n");
  EXPECT_THAT(refusal([&] { score(false); }), HasSubstr("the truth has 2 frames and the prediction 1"));
}

TEST(Score, TakesOtherToolsWaysOfWritingNumbers) {
  const Scratch scratch;
  const fs::path truth = scratch.write("truth.csv", "distance_um,tip_x_px,tip_y_px\n100,1,1\n200,2,2\n");
  const auto score = [&](const std::string& text) {
    return total_of(score_files(truth, scratch.write("guess.csv", text))).summary();
  };
  EXPECT_EQ(score("distance_um;tip_x_px;tip_y_px\n100,5;1,5;1\n200;NA;nan\n"),
            score("distance_um,tip_x_px,tip_y_px\n100.5,1.5,1\n200,,\n"));
}

TEST(PhaseMetrics, NamesAreOneWhateverTheirCaseOrUnicodeForm) {
  EXPECT_EQ(colour_of("de\u0301collement", {"other", "D\u00E9collement"}), colour_of("b", {"a", "b"}));
}

TEST(Score, ReproducesTheMsTcnScorerOnGtea) {
  const char* reference = std::getenv("VITREO_REFERENCE");
  if (reference == nullptr) GTEST_SKIP() << "VITREO_REFERENCE names no folder of reference data";
  const fs::path gtea = fs::path(reference) / "data/gtea";
  const Json scores = total_of(score_files(gtea / "truth", gtea / "predictions")).summary()["phase"];
  const std::map<std::string, double> published = {
      {"accuracy", 0.759056}, {"edit", 0.769280}, {"f1_at_10", 0.857143}, {"f1_at_25", 0.8}, {"f1_at_50", 0.664286}};
  for (const auto& [name, value] : published) EXPECT_NEAR(scores[name], value, 1e-6) << name;
}

TEST(Report, KeepsSourcesApartAndUsersTextAsText) {
  const Scratch scratch;
  Sequence video = *ToySource(1).get_sequence_info(0);
  video.id = "<script>alert(1)</script>";
  std::vector<Evaluation> sources = {{"<b>one", true}, {"two", false}};
  for (Evaluation& source : sources) {
    source.add(
        video,
        {{Method::microscope, video.labels}, {Method::zero_shot, video.labels}, {Method::time_only, video.labels}});
  }
  const Json metrics = write_results(scratch.path(), sources, {"red", "green", "<i>blue"}, {{"Run", "<u>"}});
  EXPECT_EQ(metrics["sources"]["two"]["microscope"]["phase"]["mean_f1"], 1.0);
  EXPECT_FALSE(metrics.contains("microscope"));
  const std::string page = read_text(scratch / "report.html");
  for (const char* markup : {"<script", "<b>", "<i>", "<u>", "http"})
    EXPECT_THAT(page, testing::Not(HasSubstr(markup)));
  EXPECT_THAT(page, HasSubstr("&lt;script&gt;"));
  EXPECT_THAT(page, HasSubstr("not results on real surgery"));
}

TEST(Peaks, AreTheHighestHillsAndNotTheirSlopes) {
  const auto peaks = find_peaks({0, 1, 5, 9, 10, 6, 4, 0, 0, 7, 7, 0}, 0, 5);
  ASSERT_EQ(peaks.size(), 2);
  EXPECT_EQ(std::tuple(peaks[0].first, peaks[0].end, peaks[0].height), std::tuple(3, 5, 10));
  EXPECT_EQ(std::tuple(peaks[1].first, peaks[1].end, peaks[1].height), std::tuple(9, 11, 7));
}

}  // namespace
}  // namespace vitreo
