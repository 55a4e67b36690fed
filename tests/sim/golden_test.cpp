// To accept a change, run these tests with VITREO_WRITE_GOLDEN=1 and look at the new images.
#include "data/image.h"
#include "sim/simulator.h"
#include "tests/support/still.h"

namespace vitreo {
namespace {

constexpr int kTileSide = 4;

/// In grey levels. A B-scan's bound is wider because rounding on another device can move a speckle.
double get_max_tile_error(Stream stream) { return stream == Stream::microscope ? 4 : 30; }

/// The greatest mean absolute difference in any tile.
double compute_worst_tile_error(const ImageBatch& actual, const ImageBatch& expected) {
  const ImageShape shape = expected.shape;
  const size_t tile_columns = (shape.width + kTileSide - 1) / kTileSide;
  std::vector<double> sums(tile_columns * (shape.height / kTileSide + 1));
  for (size_t i = 0; i < shape.bytes(); ++i) {
    const size_t pixel = i / shape.channels;
    sums[pixel / shape.width / kTileSide * tile_columns + pixel % shape.width / kTileSide] +=
        std::abs(actual.data[i] - expected.data[i]);
  }
  return std::ranges::max(sums) / (kTileSide * kTileSide * shape.channels);
}

void expect_matches_golden(const std::string& name, Stream stream, const ImageBatch& actual) {
  const fs::path path = fmt::format("tests/golden/{}.{}.png", name, name_of(stream));
  if (std::getenv("VITREO_WRITE_GOLDEN") != nullptr)
    write_file(path, encode_image(actual.frame(0), actual.shape, ImageFormat::png));
  const ImageBatch golden(actual.shape, 1);
  ASSERT_TRUE(decode_image(read_bytes(path), golden.shape, golden.frame(0))) << path;
  EXPECT_LT(compute_worst_tile_error(actual, golden), get_max_tile_error(stream)) << path;
}

TEST(Golden, AnOperationsFramesMatch) {
  Simulator simulator(load_scene({"tiny", {"procedure={phases_missed: 0, stops_early: false}", "oct.size=[96, 96]"}}),
                      7, 1);
  const std::vector<std::string> actions = simulator.get_sequence_info(0)->labels.texts("action");
  const std::array streams = {Stream::microscope, Stream::oct_along};
  for (const char* action : {"insert_trocar", "vitrectomy", "stain", "pull"}) {
    const size_t frame = std::ranges::find(actions, action) - actions.begin() + 2;
    for (const auto& [stream, images] :
         simulator.read(frame_range(0, frame, frame + 1), std::span(streams).first(action == actions.front() ? 1 : 2)))
      expect_matches_golden(action, stream, images);
  }
}

TEST(Golden, OpenForcepsMatchInALargeImage) {
  Still still({"microscope.size=[642, 600]", "camera.compression_quality=100"});
  still.hold_over({0.5, 0.5}, 0.2F, Instrument::forceps);
  for (const Stream stream : {Stream::microscope, Stream::oct_across})
    expect_matches_golden("open_forceps", stream, still.render(stream).images);
}

TEST(Golden, AMissingJawExceedsTheBound) {
  for (const char* size : {"[160, 160]", "[642, 600]"}) {
    Still still({fmt::format("microscope.size={}", size), "camera.compression_quality=100"});
    still.hold_over({0.5, 0.5}, 0.2F, Instrument::forceps);
    const std::array complete = {still.render(Stream::microscope).images, still.render(Stream::oct_across).images};

    auto damaged_model = std::make_shared<SimulationModel>(*still.model);
    Tool& forceps = damaged_model->tools.at(std::to_underlying(Instrument::forceps));
    auto mesh = std::make_shared<ToolModel>(*forceps.model);
    std::erase_if(mesh->triangles, [&](glm::uvec3 corners) { return mesh->vertices[corners.x].jaw > 0; });
    forceps.model = mesh;
    still.model = damaged_model;
    for (const auto& [stream, expected] : std::views::zip(std::array{Stream::microscope, Stream::oct_across}, complete))
      EXPECT_GT(compute_worst_tile_error(still.render(stream).images, expected), 2 * get_max_tile_error(stream))
          << size;
  }
}

}  // namespace
}  // namespace vitreo
