#include "core/settings/section.h"
#include "tests/support/awkward_text.h"
#include "tests/support/scratch.h"

namespace vitreo {
namespace {

VITREO_ENUM(Colour, blue, green)

struct Switches : Section {
  bool looks = flag("looks", true, "");
};
struct Looks : Section {
  float width_mm = number("width_mm", {1, 9}, uniform(2, 4), "");
  int count = integer("count", {0, 4}, uniform(1, 3), "");
  Colour colour = choice<Colour>("colour", one_of({"blue", "green"}, {1, 3}), "");
  Size size = pixels("size", {16, 64}, {32, 16}, "");
  std::vector<Colour> dyes = list<Colour>("dyes", {"blue"}, "");
  std::string mesh = path("mesh", "");
  std::string title = text("title", "a: \"b\" # c", "");
};
struct Example : Section {
  Switches randomize{section("randomize")};
  Looks eye{section("eye", "looks")};
};

class Settings : public testing::Test {
 protected:
  Config load(std::string_view yaml, const std::vector<std::string>& sets = {}) const {
    return load_config(table, "scenes", {scratch.write("scene.yaml", yaml).string(), sets});
  }
  std::string refusal_of(std::string_view yaml) const {
    return refusal([&] { load(yaml); });
  }
  static Looks draw(const Config& config, uint64_t seed) { return draw_settings<Example>(config, Key(seed)).eye; }

  Scratch scratch;
  SettingsTable table = draw_settings<Example>({}, Key()).table();
};

TEST_F(Settings, SetBeatsTheFileWhichBeatsWhatItExtends) {
  scratch.write("parts/base.yaml", "eye: {width_mm: 5, count: 4, colour: blue, mesh: tip.obj}");
  const Looks eye = draw(
      load("extends: parts/base.yaml\neye.count: 0\neye:\n  width_mm: 6", {"eye.width_mm=7", "eye.size=[20, 24]"}), 0);
  EXPECT_EQ(eye.width_mm, 7);
  EXPECT_EQ(eye.count, 0);
  EXPECT_EQ(eye.colour, Colour::blue);
  EXPECT_EQ(eye.size, (Size{20, 24}));
  EXPECT_EQ(eye.mesh, scratch / "parts/tip.obj");
}

TEST_F(Settings, DistributionsFollowTheirLaws) {
  const Config logarithmic = load("eye.width_mm: {log_uniform: [1, 9]}");
  const Config truncated = load("eye.width_mm: {normal: [1, 2]}");
  constexpr double kDraws = 2000;
  double below_three = 0;
  double green = 0;
  double threes = 0;
  double half_normal_mean = 0;
  for (uint64_t seed = 0; seed < static_cast<uint64_t>(kDraws); ++seed) {
    const Looks eye = draw(logarithmic, seed);
    below_three += (eye.width_mm < 3) / kDraws;
    green += (eye.colour == Colour::green) / kDraws;
    threes += (eye.count == 3) / kDraws;
    half_normal_mean += draw(truncated, seed).width_mm / kDraws;
  }
  EXPECT_NEAR(below_three, 0.5, 0.04);
  EXPECT_NEAR(green, 0.75, 0.04);
  EXPECT_NEAR(threes, 1.0 / 3, 0.04);
  EXPECT_NEAR(half_normal_mean, 1 + 2 * std::sqrt(2 / std::numbers::pi), 0.1);
}

TEST_F(Settings, ChangingOneRuleLeavesOtherDrawsAlone) {
  EXPECT_EQ(draw({}, 5).width_mm, draw(load("eye.count: {choice: [0, 4]}"), 5).width_mm);
  EXPECT_NE(draw({}, 5).width_mm, draw({}, 0).width_mm);
}

TEST_F(Settings, AGroupThatIsOffTakesNominalValuesExceptWhereSet) {
  const Config config = load("randomize.looks: false\neye.count: {uniform: [0, 4]}");
  std::set<int> counts;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    EXPECT_EQ(draw(config, seed).width_mm, 3);
    EXPECT_EQ(draw(config, seed).colour, Colour::green);
    counts.insert(draw(config, seed).count);
  }
  EXPECT_EQ(counts.size(), 5);
}

TEST_F(Settings, MistakesAreNamedWithTheirPlace) {
  EXPECT_THAT(refusal_of("eye:\n  count: 1\n  widht_mm: 2"),
              HasSubstr("scene.yaml:3: unknown key \"eye.widht_mm\"; did you mean 'eye.width_mm'?"));
  EXPECT_THAT(refusal_of("eey: {count: 1}"), HasSubstr("did you mean 'eye'?"));
  EXPECT_THAT(refusal_of("eye.width: 2"), HasSubstr("did you mean 'eye.width_mm'?"));
  EXPECT_THAT(refusal_of("\neye.count: 5"), HasSubstr("scene.yaml:2: eye.count is 5, outside its range of 0 to 4"));
  const std::map<std::string, std::string> cases = {
      {"eye.count: 1.5", "whole number"},
      {"eye.count:", "has no value"},
      {"eye.width_mm: 2,5", "must be a number"},
      {"eye.width_mm: nan", "must be a number"},
      {"eye.width_mm: {uniform: [2, 10]}", "outside its range"},
      {"eye.width_mm: {uniform: [4, 2]}", "reversed"},
      {"eye.width_mm: {unifrom: [2, 3]}", "did you mean 'uniform'"},
      {"eye.count: {choice: [1, 2], weights: [1]}", "one weight for each"},
      {"eye.count: {choice: [1, 2], weights: [0, 0]}", "not all zero"},
      {"eye.colour: gren", "did you mean 'green'"},
      {"eye.colour: {uniform: [0, 1]}", "only distribution is choice"},
      {"eye.dyes: [blue, blue]", "twice"},
      {"eye.size: 32", "[width, height]"},
      {"eye: {count: 1}\neye.count: 2", "given twice"},
      {"eye: 3", "is a section"},
      {"eye: {count: [", "not valid YAML"},
      {"eye.count: 1\n---\neye.count: 2", "second YAML document"},
      {"eye.count: &a [*a]", "nested too deeply"},
      {"extends: scene.yaml", "circle"},
      {"extends: tniy", "nearest preset is 'tiny'"},
      {"eye.title: caf\xE9", "not UTF-8"}};
  for (const auto& [yaml, cause] : cases) EXPECT_THAT(refusal_of(yaml), HasSubstr(cause)) << yaml;
  EXPECT_THAT(refusal([&] { load("", {"eye.count"}); }), HasSubstr("expected key=value"));
  EXPECT_THAT(refusal_of(std::string(2 << 20, ' ')), HasSubstr("larger than the limit"));
}

TEST_F(Settings, AFileFromWindowsMeansTheSame) {
  EXPECT_EQ(load("\xEF\xBB\xBF"
                 "eye:\r\n  colour: Blue\r\n\r\n  count: 2"),
            load("eye:\n  colour: blue\n  count: 2\n"));
}

TEST_F(Settings, AnyRuleReadsBackAndDrawsWithinItsBounds) {
  Random random(Key(1));
  for (uint64_t round = 0; round < 200; ++round) {
    const float low = random.uniform(1, 5);
    const float high = random.uniform(low + 0.01F, 9);
    const std::array rules = {uniform(low, high), log_uniform(low, high), one_of({low, high}, {1, 2}), Json(low)};
    const Config config = {{"eye.width_mm", random.pick(rules)}, {"eye.title", awkward_text(random)}};
    const Looks written = draw(config, round);
    const Looks read = draw(load(to_yaml(table, config)), round);
    ASSERT_EQ(std::tie(read.title, read.width_mm, read.count),
              std::tie(written.title, written.width_mm, written.count));
    ASSERT_EQ(std::clamp(read.width_mm, low, high), read.width_mm);
  }
}

TEST_F(Settings, WrittenYamlReadsBack) {
  const Config config = load("eye: {width_mm: {normal: [3.25, 0.5]}, dyes: [green, blue]}");
  EXPECT_EQ(nlohmann::json(rules_in_force(table, load(to_yaml(table, config)))),
            nlohmann::json(rules_in_force(table, config)));
}

}  // namespace
}  // namespace vitreo
