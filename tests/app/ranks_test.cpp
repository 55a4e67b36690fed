#include "core/text.h"
#include "tests/support/commands.h"
#include "tests/support/mpirun.h"
#include "tests/support/training_log.h"

namespace vitreo {
namespace {

class Ranks : public Commands {
 protected:
  std::string together(const std::string& arguments) const {
    const Result result = run(arguments, kTwoRanks);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out;
  }

  /// Signals one of the ranks as soon as `file`, a shell's pattern, exists.
  void kill_a_rank(const std::string& arguments, const std::string& file, const std::string& signal = "KILL") const {
    const std::string script = fmt::format(
        "\"$@\" & until ls {} || ! kill -0 $!; do sleep 0.01; done; kill -{} $(pgrep -n -P $!); wait $!", file, signal);
    EXPECT_NE(run(arguments, fmt::format("sh -c '{}' -- {}", script, kTwoRanks)).status, 0);
  }
};

TEST_F(Ranks, GenerateTheSameBytesAsOneEvenIfOneIsKilled) {
  const std::string command = "generate" + kShort + "--sequences 13 --out ";
  succeed(command + "one");
  EXPECT_EQ(together(command + "two"), "two\n");
  EXPECT_EQ(contents_of(scratch / "two"), contents_of(scratch / "one"));
  kill_a_rank(command + "killed", "killed/sequences/seq00001");
  expect_one_line(run("verify killed"), 2, "unfinished");
  together(command + "killed");
  EXPECT_EQ(contents_of(scratch / "killed"), contents_of(scratch / "one"));

  const Result mixed = run(command + "mixed", kTwoRanks + R"( sh -c '"$@" --seed $OMPI_COMM_WORLD_RANK' --)");
  EXPECT_THAT(mixed.err, HasSubstr("the same command"));
  EXPECT_FALSE(fs::exists(scratch / "mixed"));

  const Result refused = run("verify one", kTwoRanks);
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("runs as one process"));
}

TEST_F(Ranks, TrainToTheSameWeightsAfterOneIsKilled) {
  const std::string command = "train" + kBrief +
                              "--set stage_b.steps=30 --set checkpoint_every_s=0 --set scene.procedure.duration_s=5 "
                              "--set 'data={store: true, train_sequences: 3, validation_sequences: 2, test_sequences: "
                              "1}' --set validation.batches=1 --out ";
  EXPECT_THAT(together(command + "whole"), HasSubstr("Report: whole/report.html"));
  kill_a_rank(command + "killed", "killed/tensorboard/stage_b");
  EXPECT_FALSE(fs::exists(scratch / "killed/run.json"));
  together(command + "killed");
  EXPECT_EQ(sha256_of_file(scratch / "killed/model.safetensors"), sha256_of_file(scratch / "whole/model.safetensors"));
  EXPECT_EQ(read_log_without_timings(scratch / "killed/log.jsonl"),
            read_log_without_timings(scratch / "whole/log.jsonl"));

  // Only the interruption can have saved a step here, and it reached a rank that writes nothing.
  kill_a_rank(command + "stopped --set checkpoint_every_s=1000", "stopped/tensorboard/stage_b", "TERM");
  EXPECT_THAT(run(command + "stopped", kTwoRanks).err, HasSubstr("stage_b: resuming from step"));
  EXPECT_EQ(sha256_of_file(scratch / "stopped/model.safetensors"), sha256_of_file(scratch / "whole/model.safetensors"));
}

TEST_F(Ranks, ShareOutASweep) {
  scratch.write("two.yaml", "seeds: [0, 1]\nvariants: {usual: {}}\ntest: {usual: live:tiny}\n");
  const Result result = run("sweep two.yaml" + kBrief +
                                "--set 'data={train_sequences: 2, test_sequences: 1}' "
                                "--set scene.procedure.duration_s=5 --out sweep",
                            kTwoRanks + " --tag-output");
  EXPECT_EQ(result.status, 0) << result.err;
  for (const char* rank : {"0", "1"})
    EXPECT_THAT(result.err, testing::ContainsRegex(fmt::format(",{}]<stderr>: ?usual, seed", rank)));
  EXPECT_EQ(lines_of(read_text(scratch / "sweep/results.csv")).size(), 3);
}

}  // namespace
}  // namespace vitreo
