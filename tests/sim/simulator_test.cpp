#include "sim/simulator.h"

#include "core/assets.h"
#include "sim/episode_cache.h"
#include "tests/support/operations.h"
#include "tests/support/scratch.h"
#include "tests/support/still.h"

namespace vitreo {
namespace {

constexpr std::array kPictures = {Stream::microscope, Stream::oct_along, Stream::oct_across};
constexpr std::array kMasks = {Stream::microscope_mask, Stream::oct_along_mask, Stream::oct_across_mask};

bool same(const Batch& a, size_t i, const Batch& b, size_t j, Stream stream) {
  return std::ranges::equal(a.at(stream).frame(i), b.at(stream).frame(j));
}

struct Agreement {
  int tips = 0;
  int scans = 0;
  int surfaces = 0;
  int bright_surfaces = 0;
  int fundi = 0;
  int upright_fundi = 0;
};

/// The picture is the same way up as its mask: the working tool is less red than what lies where a flip would put it.
void check_picture(const Picture& picture, const Picture& mask, int tool, Agreement& seen) {
  std::array<int, 2> reds{};
  for (int y = 0; y < mask.height(); ++y) {
    for (int x = 0; x < mask.width(); ++x) {
      if (mask(x, y) != tool) continue;
      reds = {reds[0] + picture(x, y), reds[1] + picture(x, mask.height() - 1 - y)};
    }
  }
  seen.fundi += reds[0] + reds[1] > 0 ? 1 : 0;
  seen.upright_fundi += reds[0] < reds[1] ? 1 : 0;
}

void check_frame(const Sequence& sequence, size_t frame, const Batch& batch, size_t slot, Agreement& seen) {
  SCOPED_TRACE(fmt::format("{} frame {}", sequence.id, frame));
  const LabelTable& labels = sequence.labels;
  const std::string instrument(labels.text("instrument", frame));
  const Picture mask{batch.at(Stream::microscope_mask), slot};
  for (const char* tip : instrument == "forceps" ? std::vector{"jaw_a", "jaw_b"} : std::vector{"tip"}) {
    if (std::isnan(pixel_in(labels, tip, frame).x)) continue;
    EXPECT_LE(mask.distance_to(class_of(instrument), pixel_in(labels, tip, frame)), 2) << tip;
    ++seen.tips;
  }
  if (!instrument.empty()) check_picture({batch.at(Stream::microscope), slot}, mask, class_of(instrument), seen);

  const vec2 tip(labels.number("oct_tip_column", frame), labels.number("oct_tip_row", frame));
  const double surface_row = labels.number("oct_surface_row", frame);
  const double distance_um = labels.number("distance_um", frame);
  if (std::isnan(tip.y + surface_row) || distance_um < 0 || labels.number("air", frame) == 1) return;
  EXPECT_NEAR((surface_row - tip.y) * sequence.oct_um_per_row, distance_um, sequence.oct_um_per_row);
  ++seen.scans;
  if (distance_um < 300) return;

  const Picture layers{batch.at(Stream::oct_along_mask), slot};
  const auto is_tissue = [&](double row) {
    const int value = layers(vec2(tip.x, std::min<double>(row, layers.height() - 1)));
    return value >= class_of("layer_nerve_fibre") || value == class_of("optic_disc") || value == class_of("vessel") ||
           value == class_of("cyst");
  };
  EXPECT_FALSE(is_tissue(surface_row - 3));
  EXPECT_TRUE(is_tissue(surface_row + 4) || layers(vec2(tip.x, surface_row + 2)) == class_of("membrane"));
  if (instrument == "cannula" || instrument == "cutter") {
    EXPECT_LE(layers.distance_to(class_of(instrument), tip), 4);
  }

  // The picture is the same way up as its mask: clear of the tool's shadow, the RPE is brighter than the vitreous.
  const Picture scan{batch.at(Stream::oct_along), slot};
  int contrast = 0;
  for (int x = scan.width() * 3 / 4; x < scan.width(); ++x) {
    if (const int row = layers.first_row(x, class_of("layer_rpe")); row >= 0) contrast += scan(x, row) - scan(x, 3);
  }
  ++seen.surfaces;
  seen.bright_surfaces += contrast > 10 * scan.width();
}

TEST(Simulator, LabelsAgreeWithPixels) {
  for (const ConfigChoice& scene :
       std::vector<ConfigChoice>{{"standard", {"procedure.fps=0.5"}},
                                 {"tiny", {"procedure.fps=0.5"}},
                                 {"standard", {"procedure.fps=0.3", "microscope.size=[801, 603]"}},
                                 {"standard", {"procedure={kind: subretinal_injection, duration_s: 20, fps: 0.7}"}}}) {
    Simulator simulator(load_scene(scene), 3, 3);
    Agreement seen;
    for (size_t index = 0; index < simulator.size(); ++index) {
      const auto sequence = simulator.get_sequence_info(index);
      const Batch batch = simulator.read(
          frame_range(index, 0, sequence->frames()),
          std::array{Stream::microscope, Stream::microscope_mask, Stream::oct_along, Stream::oct_along_mask});
      for (size_t frame = 0; frame < sequence->frames(); ++frame) check_frame(*sequence, frame, batch, frame, seen);
    }
    EXPECT_GT(seen.tips, 30);
    EXPECT_GT(seen.scans, 10);
    EXPECT_GT(seen.upright_fundi, 0.75 * seen.fundi);
    EXPECT_GT(seen.bright_surfaces, 0.75 * seen.surfaces);  // the signal sometimes fades
  }
}

TEST(Simulator, AFrameIsTheSameAloneOrAmongOtherEyes) {
  const Config scene =
      load_scene({"tiny", {"procedure={duration_s: 4, phases: membrane_peeling}", "microscope.size=[150, 50]"}});
  Simulator many(scene, 5, 12);
  std::vector<FrameRef> frames(14);
  for (size_t i = 0; i < frames.size(); ++i) frames[i] = {i % 12, i % 8};
  const Batch together = many.read(frames, kPictures);
  Simulator few(scene, 5, 4);
  for (const size_t i : {size_t{13}, size_t{3}}) {
    const Batch alone = few.read(std::vector{frames[i]}, kPictures);
    for (const Stream stream : kPictures) EXPECT_TRUE(same(alone, 0, together, i, stream)) << name_of(stream);
  }
  EXPECT_FALSE(same(together, 1, together, 9, Stream::microscope));
  EXPECT_NE(many.eye_id(1), many.eye_id(9));
}

TEST(Simulator, NewNoiseLeavesLabelsAndMasksAlone) {
  Simulator first(load_scene({"tiny", {}}), 0, 1);
  Simulator second(load_scene({"tiny", {"output.noise_seed=1"}}), 0, 1);
  EXPECT_EQ(first.get_sequence_info(0)->labels.to_csv(), second.get_sequence_info(0)->labels.to_csv());
  const auto frame = frame_range(0, 45, 46);
  for (const Stream stream : kMasks)
    EXPECT_TRUE(same(first.read(frame, kMasks), 0, second.read(frame, kMasks), 0, stream));
  for (const Stream stream : kPictures)
    EXPECT_FALSE(same(first.read(frame, kPictures), 0, second.read(frame, kPictures), 0, stream));
}

TEST(Simulator, ScansFromOutsideShowOnlyNoise) {
  Simulator simulator(load_scene({"tiny", {"procedure={phases: anterior_preparation, duration_s: 2}"}}), 0, 1);
  const Batch batch = simulator.read(frame_range(0, 1, 2), std::array{Stream::oct_along, Stream::oct_along_mask});
  EXPECT_THAT(batch.at(Stream::oct_along_mask).frame(0), testing::Each(0));
  const Picture scan{batch.at(Stream::oct_along)};
  double upper_less_lower = 0;
  for (int i = 0; i < 48 * 48; ++i)
    upper_less_lower += (scan(i % 48, i / 48) - scan(i % 48, 48 + i / 48)) / (48.0 * 48);
  EXPECT_NEAR(upper_less_lower, 0, 4);
  EXPECT_GT(std::ranges::max(scan.images.frame(0)), 40);
}

TEST(Simulator, EveryPresetLoadsAndEveryDefaultIsInRange) {
  for (const std::string& preset : asset_names("scenes")) EXPECT_NO_THROW(load_scene({preset, {}})) << preset;
  const Scratch scratch;
  EXPECT_NO_THROW(load_scene({scratch.write("all.yaml", to_yaml(scene_table(), {})).string(), {}}));
}

TEST(Simulator, TheShiftedSceneLeavesTheUsualRangesInEveryGroup) {
  const Config shifted = load_scene({"shifted", {}});
  std::set<std::string> groups;
  for (const Setting& setting : scene_table()) {
    if (!shifted.contains(setting.key) || !setting.usual.is_object()) continue;
    const auto [low, high] = setting.usual.front().get<std::array<double, 2>>();
    const auto [from, to] = shifted.at(setting.key).front().get<std::array<double, 2>>();
    EXPECT_GE(std::max(from - high, low - to), (high - low) / 4) << setting.key;
    EXPECT_TRUE(load_scene({"shifted_" + setting.group, {}}).contains(setting.key));
    groups.insert(setting.group);
  }
  EXPECT_EQ(groups.size(), 6);
}

TEST(Simulator, RollsOutEachEpisodeOnceWhileAWindowMoves) {
  constexpr size_t kWindowSize = 40;  // more than the simulator keeps by itself
  constexpr size_t kSequenceCount = 50;
  Simulator simulator(
      load_scene({"tiny", {"procedure={duration_s: 1, phases: anterior_preparation}", "microscope.size=[32, 32]"}}), 0,
      kSequenceCount);
  const auto renderer = Renderer::open();
  const RendererStatistics before = renderer->get_statistics();
  std::deque<std::shared_ptr<const Sequence>> window;
  size_t frame_count = 0;
  for (size_t next = 0; next < kSequenceCount; ++next) {
    window.push_back(simulator.get_sequence_info(next));
    if (window.size() > kWindowSize) window.pop_front();
    EXPECT_EQ(renderer->get_statistics().frame_count - before.frame_count, frame_count) << "metadata renders nothing";
    for (const size_t index : {next + 1 - window.size(), next})
      frame_count += simulator.read(frame_range(index, 0, 1), std::array{Stream::oct_along}).begin()->second.count;
    if (next >= 30) frame_count += simulator.read(frame_range(next - 30, 0, 1), std::array{Stream::oct_along}).size();
  }
  EXPECT_EQ(simulator.get_rollout_count(), kSequenceCount);
  EXPECT_EQ(renderer->get_statistics().eye_map_count - before.eye_map_count, kSequenceCount);
}

TEST(EpisodeCache, GrowsOnlyWhenEvictedEpisodesAreNeededAgain) {
  EpisodeCache cache([](size_t /*index*/) { return Episode{}; }, 2, 8);
  const std::weak_ptr<const Episode> first = cache.get_episode(0);
  for (size_t index = 1; index < 100; ++index) cache.get_episode(index);
  const std::weak_ptr<const Episode> streamed = cache.get_episode(100);
  for (size_t index = 101; index < 103; ++index) cache.get_episode(index);
  EXPECT_TRUE(first.expired() && streamed.expired());
  const size_t streamed_count = cache.get_rollout_count();
  for (size_t access = 0; access < 60; ++access) cache.get_episode(200 + access % 6);
  EXPECT_LE(cache.get_rollout_count() - streamed_count, 2 * 6);
}

}  // namespace
}  // namespace vitreo
