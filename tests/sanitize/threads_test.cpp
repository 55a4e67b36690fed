// The queues, caches and writers, with more threads than cores. ThreadSanitizer does the closer judging.
#include "core/parallel/threads.h"

#include "data/dataset/dataset.h"
#include "data/dataset/writer.h"
#include "data/remote/chat.h"
#include "sim/scene.h"
#include "sim/simulator.h"
#include "tests/support/chat_server.h"
#include "tests/support/scratch.h"

namespace vitreo {
namespace {

TEST(ManyThreads, RenderWriteAndReadTheSameDatasetAsOne) {
  const Scratch scratch;
  const Config scene = load_scene({"tiny", {"procedure={duration_s: 4, fps: 10}", "microscope.size=[64, 64]"}});
  for (const int threads : {1, 3, 7}) {
    set_thread_budget(threads);
    Simulator simulator(scene, 0, 3);
    write_dataset(simulator, scratch / std::to_string(threads), simulator.expected_frames());
  }
  for (const char* threads : {"3", "7"}) EXPECT_EQ(contents_of(scratch / threads), contents_of(scratch / "1"));

  Dataset dataset(scratch / "7");
  EXPECT_THAT(dataset.verify(), testing::IsEmpty());
  size_t frames = 0;
  prefetch_ordered(
      0, 30, 5, [&](size_t i) { return dataset.read(frame_range(i % 3, i, i + 4), std::array{Stream::microscope}); },
      [&](size_t /*i*/, const Batch& batch) { frames += batch.at(Stream::microscope).count; });
  EXPECT_EQ(frames, 120);
}

TEST(ManyThreads, ShareASmallCache) {
  set_thread_budget(7);
  Cache<size_t, size_t> cache(3);
  parallel_for(5000, [&](size_t i) { EXPECT_EQ(*cache.get(i % 5, [&] { return i % 5; }), i % 5); });
}

TEST(ManyThreads, ShareAChatThatIsSometimesLimited) {
  set_thread_budget(7);
  const Scratch scratch;
  std::atomic<int> requests = 0;
  const LoopbackServer server([&](const std::string& /*request*/) {
    return ++requests % 9 == 0 ? http_reply(429, "") : chat_reply(R"({"text": "fine"})");
  });
  Chat chat({server.url, "model"}, scratch.path());
  parallel_for(30, [&](size_t i) { EXPECT_TRUE(chat.ask("correct", i % 20, [](const Json&) { return true; })); });
}

}  // namespace
}  // namespace vitreo
