#include <unistd.h>

#include <regex>

#include "core/cache.h"
#include "core/output_folder.h"
#include "core/parallel/threads.h"
#include "core/random.h"
#include "core/text.h"
#include "tests/support/scratch.h"

namespace vitreo {
namespace {

TEST(Random, FollowsTheReferenceSplitMix) {
  // The first output of SplitMix64 from a state of zero.
  EXPECT_EQ(Key::scramble(0), 0xe220a8397b1dcdafULL);
}

TEST(Random, NeighbouringKeysGiveUnrelatedNormals) {
  constexpr int kDraws = 20000;
  double squares = 0;
  double products = 0;
  for (int i = 0; i < kDraws; ++i) {
    const float a = Random(Key(0).child("sequence", i)).normal();
    squares += a * a / kDraws;
    products += a * Random(Key(0).child("sequence", i + 1)).normal() / kDraws;
  }
  EXPECT_NEAR(squares, 1, 0.04);
  EXPECT_NEAR(products, 0, 0.03);
}

TEST(Files, Sha256MatchesTheStandardsExample) {
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(OutputFolder, BelongsToOneJobAndOneProcess) {
  const Scratch scratch;
  const Json job = {{"seed", 1}};
  {
    const OutputFolder first(scratch / "out", job);
    EXPECT_THAT(refusal([&] { const OutputFolder second(scratch / "out", job); }), HasSubstr("another Vitreo process"));
  }
  EXPECT_NO_THROW(OutputFolder(scratch / "out", job));
  EXPECT_THAT(refusal([&] { const OutputFolder other(scratch / "out", {{"seed", 2}}); }), HasSubstr("seed differs"));

  scratch.write("mine/thesis.txt", "precious");
  const auto before = contents_of(scratch.path());
  EXPECT_THAT(refusal([&] { const OutputFolder other(scratch / "mine", job); }), HasSubstr("did not make"));
  EXPECT_EQ(contents_of(scratch.path()), before);
}

TEST(Threads, APipelineKeepsOrderAndPassesOnFailures) {
  std::vector<size_t> seen;
  const auto make = [](size_t i) { return i == 5 ? throw InputError("five") : i * i; };
  EXPECT_EQ(refusal([&] { prefetch_ordered(1, 9, 3, make, [&](size_t, size_t square) { seen.push_back(square); }); }),
            "five");
  EXPECT_THAT(seen, testing::ElementsAre(1, 4, 9, 16));
  EXPECT_EQ(refusal([&] { parallel_for(9, make); }), "five");
}

TEST(ThreadPool, ReusesThreadsAndCancelsTasksThatHaveNotStarted) {
  std::set<pid_t> thread_ids;
  for (int i = 0; i < 200; ++i) {
    std::promise<pid_t> started;
    auto task = submit_task([&] { started.set_value(gettid()); });
    thread_ids.insert(started.get_future().get());
  }
  EXPECT_LT(thread_ids.size(), 50);
  EXPECT_FALSE(thread_ids.contains(gettid()));

  bool has_run = false;
  std::ignore = TaskFuture<void>([&] { has_run = true; });
  EXPECT_FALSE(has_run);
  EXPECT_EQ(TaskFuture<pid_t>(gettid).get(), gettid());
}

TEST(Cache, MakesEachValueOnceAndDropsTheOldest) {
  Cache<size_t, int> cache(2);
  std::atomic<int> made = 0;
  const auto get = [&](size_t id) { return *cache.get(id, [&] { return ++made; }); };
  parallel_for(50, [&](size_t) { get(0); });
  EXPECT_EQ(get(1), 2);
  EXPECT_EQ(get(0), 1);
  EXPECT_EQ(get(2), 3);
  EXPECT_EQ(get(0), 1);
  EXPECT_EQ(get(1), 4);
}

// The linker would silently give two such types one destructor.
TEST(Layers, NoTwoHeadersDefineATypeOfOneName) {
  const std::regex definition(R"((?:struct|class) (\w+) [:{].*)");
  std::set<std::string> names;
  for (const char* layer : {"core", "data", "eval", "sim", "shaders", "trainer", "app"}) {
    for (const auto& file : fs::recursive_directory_iterator(layer)) {
      const std::string text = file.path().extension() == ".h" ? read_text(file.path()) : "";
      for (const std::string_view line : lines_of(text)) {
        std::match_results<std::string_view::const_iterator> match;
        if (!std::regex_match(line.begin(), line.end(), match, definition)) continue;
        EXPECT_TRUE(names.insert(match[1]).second) << file.path() << " defines another " << match[1];
      }
    }
  }
  EXPECT_TRUE(names.contains("Sequence"));
}

TEST(Layers, IncludesPointDown) {
  const std::map<std::string, std::string> allowed = {
      {"core", "core/.*"},
      {"data", "(core|data)/.*|opencv2/.*|libav.*|libsw.*|archive.*"},
      {"eval", "(core|data|eval)/.*"},
      {"sim/gpu", "(core|sim/gpu)/.*|vulkan/.*|vma/.*"},
      {"sim/anatomy", "(core|shaders|sim/anatomy)/.*|sim/scene.h"},
      {"sim/surgery", "(core|data|shaders|sim/anatomy|sim/surgery)/.*|sim/scene.h"},
      {"sim/render", "(core|data|shaders|sim)/.*|opencv2/imgproc.hpp"},
      {"trainer", "(core|data|trainer|torch)/.*|eval/metrics/.*"},
      {"python/bindings", "(core|data|sim|app)/.*|trainer/torch_state.h"},
      {"app",
       "(core|data|sim|eval|app)/.*|trainer/"
       "(trainer|recipe|recipe_key|vidlm|backbone|diverged|weights_check).h|opencv2/"
       "(core|imgproc).hpp"}};
  const std::regex watched(
      "(core|data|eval|sim|shaders|trainer|app|tests|torch|vulkan|vma|opencv2|libav.*|libsw.*)/.*|archive.*");
  size_t includes = 0;
  for (const auto& [layer, pattern] : allowed) {
    const std::regex may_include(pattern);
    for (const auto& file : fs::recursive_directory_iterator(layer)) {
      const std::string text = file.is_regular_file() ? read_text(file.path()) : "";
      for (const std::string_view line : lines_of(text)) {
        const std::string header(line.starts_with("#include") ? split(line, "\"<>")[1] : "");
        if (!std::regex_match(header, watched)) continue;
        ++includes;
        EXPECT_TRUE(std::regex_match(header, may_include)) << file.path() << " includes " << header;
      }
    }
  }
  EXPECT_GT(includes, 200);
}

}  // namespace
}  // namespace vitreo
