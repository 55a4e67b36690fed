#include "data/dataset/dataset.h"
#include "data/image.h"
#include "tests/support/commands.h"

namespace vitreo {
namespace {

constexpr double kFidoUmPerRow = 7.8125;

class Exports : public Commands {
 protected:
  static std::vector<uint8_t> read_gray_png(const fs::path& path, ImageShape shape) {
    std::vector<uint8_t> pixels(shape.bytes());
    EXPECT_TRUE(decode_image(read_bytes(path), shape, pixels)) << path;
    return pixels;
  }

  static std::set<std::string> list_stems(const fs::path& directory) {
    std::set<std::string> stems;
    for (const auto& entry : fs::directory_iterator(directory)) stems.insert(entry.path().stem());
    return stems;
  }

  /// As the challenge measures it: the rows from the instrument's leftmost pixel down to the ILM.
  static double measure_distance_rows(const std::vector<uint8_t>& mask, ImageShape shape) {
    for (int column = 0; column < shape.width; ++column) {
      std::map<int, int> first_rows;
      for (int row = 0; row < shape.height; ++row) first_rows.try_emplace(mask[row * shape.width + column], row);
      if (first_rows.contains(11)) return first_rows.contains(1) ? first_rows[1] - first_rows[11] : kMissing;
    }
    return kMissing;
  }
};

TEST_F(Exports, FidoFollowsTheChallengesConventions) {
  succeed("generate" + kShort + "--set 'procedure={kind: subretinal_injection, duration_s: 12}' " +
          "--set 'oct={size: [128, 128], depth_mm: 3}' --out data");
  succeed("export data --format fido --out fido");
  const fs::path scenario = scratch / "fido/Scenario_01";
  const std::set<std::string> frame_ids = list_stems(scenario / "Numerical");
  ASSERT_EQ(list_stems(scenario / "Stereo Left"), frame_ids);

  const ImageShape scan_shape{128, 384};
  std::vector<double> errors_um;
  for (const std::string& frame_id : frame_ids) {
    const Json numerical = read_json(scenario / "Numerical" / (frame_id + ".json"));
    ASSERT_EQ(numerical["Ground Truth"]["Task 1"].size(), 3);
    const auto [x, y, distance_um] = numerical["Ground Truth"]["Task 1"].get<std::array<double, 3>>();
    const Json& keypoints = numerical["Keypoints"];
    EXPECT_EQ(keypoints["Cannula SRI"]["Tip"], Json({x, y}));
    // The shaft lies towards the end of the first scan, so that the tip is the instrument's leftmost point there.
    double projection = 0;
    for (const int axis : {0, 1}) {
      const auto get = [&](const char* group, const char* name) { return keypoints[group][name][axis].get<double>(); };
      projection += (get("Cannula SRI", "Start") - get("Cannula SRI", "Tip")) *
                    (get("iOCT Microscope Crosshair", "End 0") - get("iOCT Microscope Crosshair", "Start 0"));
    }
    EXPECT_GT(projection, 0);

    const fs::path masks = scenario / "Stereo Left" / frame_id / "Segmentation";
    EXPECT_THAT(list_stems(masks),
                testing::IsSupersetOf({"ilm", "arteriesorveins", "cannula", "endoilluminator", "forceps"}));
    EXPECT_THAT(read_gray_png(masks / "cannula.png", {64, 64}), testing::Contains(255));
    EXPECT_THAT(read_gray_png(masks / "forceps.png", {64, 64}), testing::Each(0));
    const auto mask = read_gray_png(scenario / "iOCT Microscope/Bscan" / frame_id / "Segmentation/00.png", scan_shape);
    EXPECT_THAT(std::set<int>(mask.begin(), mask.end()), testing::IsSubsetOf({0, 1, 2, 3, 7, 10, 11, 12}));
    if (const double rows = measure_distance_rows(mask, scan_shape); distance_um > 100 && !std::isnan(rows))
      errors_um.push_back(std::abs(rows * kFidoUmPerRow - distance_um));
  }
  ASSERT_GE(errors_um.size(), 3);
  EXPECT_THAT(errors_um, testing::Each(testing::Lt(120)));  // the cannula's radius, and two stored rows
}

TEST_F(Exports, AFidoRoundTripKeepsEveryFrameAndEye) {
  for (const char* fps : {"2", "24"}) {
    SCOPED_TRACE(fps);
    succeed("generate" + kShort +
            fmt::format("--set 'procedure={{kind: {{choice: [survey, erm_peel]}}, fps: {0}, duration_s: 4}}' "
                        "--set 'oct={{size: [32, 320], depth_mm: 2.5}}' --sequences 4 --out data{0}",
                        fps));
    succeed(fmt::format("export data{0} --format fido --out fido{0}", fps));
    size_t scenario_count = 0;
    for (const auto& entry : fs::directory_iterator(scratch / fmt::format("fido{}", fps))) {
      if (!entry.is_directory()) continue;
      EXPECT_THAT(list_stems(entry.path() / "Numerical"), testing::Not(testing::IsEmpty()));
      ++scenario_count;
    }
    EXPECT_THAT(scenario_count, testing::AllOf(testing::Gt(0), testing::Lt(4)));

    const std::string import = fmt::format("import fido{0}/Scenario_* --fps {0} --out imported{0}", fps);
    succeed(import);
    succeed(import);
    Dataset original(scratch / fmt::format("data{}", fps));
    Dataset imported(scratch / fmt::format("imported{}", fps));
    ASSERT_EQ(imported.size(), 4);
    for (size_t index = 0; index < 4; ++index) {
      EXPECT_EQ(imported.eye_id(index), original.eye_id(index));
      EXPECT_THAT(imported.get_sequence_info(index)->labels.numbers("distance_um"),
                  testing::Pointwise(testing::NanSensitiveDoubleEq(),
                                     original.get_sequence_info(index)->labels.numbers("distance_um")));
      const auto frames = frame_range(index, 0, original.frames(index), 3);
      const Batch expected = original.read(frames, original.get_sequence_info(index)->main_streams());
      for (const auto& [stream, images] : imported.read(frames, original.get_sequence_info(index)->main_streams())) {
        ASSERT_EQ(images.shape, expected.at(stream).shape);
        const size_t size = images.count * images.shape.bytes();
        double error = 0;
        for (size_t i = 0; i < size; ++i) error += std::abs(images.data[i] - expected.at(stream).data[i]);
        EXPECT_LT(error / static_cast<double>(size), 3) << name_of(stream);
      }
    }
  }
}

TEST_F(Exports, MasksAreStoredByDefaultAndNeverRenderedAgain) {
  succeed("generate" + kShort + "--out data");
  succeed("generate" + kShort + "--set 'output.streams=[microscope, oct_along]' --out unmasked");
  const auto run_without_renderer = [&](const std::string& arguments) {
    return run(arguments, "VK_DRIVER_FILES=/none.json");
  };
  EXPECT_EQ(run_without_renderer("export data --format coco --out coco").status, 0);
  EXPECT_THAT(list_stems(scratch / "coco/annotations"), testing::ElementsAre("microscope", "oct_across", "oct_along"));
  EXPECT_FALSE(read_json(scratch / "coco/annotations/microscope.json")["annotations"].empty());
  expect_one_line(run("export unmasked --format coco --out refused"), 2, "generate it again");
  EXPECT_FALSE(fs::exists(scratch / "refused"));
  const Result fido = run_without_renderer("export unmasked --format fido --out fido");
  EXPECT_EQ(fido.status, 0);
  EXPECT_THAT(fido.err, HasSubstr("was stored without microscope_mask, oct_along_mask"));
  EXPECT_EQ(run_without_renderer("preview unmasked --out viewer.html").status, 0);
}

}  // namespace
}  // namespace vitreo
