// Whatever goes wrong, the message names the cause, and running the command again gives what an unbroken run gives.
#include <csignal>

#include "core/log.h"
#include "core/output_folder.h"
#include "core/random.h"
#include "core/text.h"
#include "tests/support/long_commands.h"

namespace vitreo {
namespace {

using testing::AllOf;
using testing::Not;

TEST_P(LongCommands, SurviveKillsAtRandomMoments) {
  constexpr int kKills = 13;  // for each of the four commands
  const auto seconds_for = [&](const std::string& arguments) {
    const Stopwatch watch;
    succeed(arguments);
    return watch.seconds();
  };
  const double start_s = seconds_for("--version");
  double whole_s = seconds_for(command("unbroken"));
  Random random(Key(0).child(GetParam()));
  for (int kills = 0, folder = 0; kills < kKills; ++folder) {
    const std::string out = fmt::format("killed{}", folder);
    const int before = kills;
    for (; kills < kKills; ++kills) {
      const double wait_s = start_s + 0.6 * random.uniform() * std::max(whole_s - start_s, 0.0);
      const Result result = run(command(out), fmt::format("timeout --foreground -s KILL {}", wait_s));
      if (result.status == 0) break;
      ASSERT_THAT(result.status, testing::AnyOf(124, 128 + SIGKILL)) << result.err;
    }
    if (kills == before) whole_s /= 2;  // the first run was slowed by something else
    ASSERT_LT(folder, 4 * kKills);
    expect_the_unbroken_result(out);
  }
}

TEST_P(LongCommands, SurviveAFullDiskAReadOnlyFolderAndARival) {
  // Each try gets further, so the disk fills during one kind of file after another.
  for (const int writes : {0, 2, 7, 30}) {
    const Result full = run(command("out"), with_fault(fmt::format("DISK_FULL_AFTER={}", writes)));
    EXPECT_EQ(full.status, 1);
    EXPECT_THAT(full.err, HasSubstr("cannot write: No space left on device"));
  }

  const auto allow_writing = [&](fs::perm_options change) {
    fs::permissions(scratch / "out", fs::perms::owner_write, change);
    for (const auto& entry : fs::recursive_directory_iterator(scratch / "out"))
      fs::permissions(entry, fs::perms::owner_write, change);
  };
  allow_writing(fs::perm_options::remove);
  const Result refused = run(command("out"), with_fault("WITHOUT_PRIVILEGES=1"));
  allow_writing(fs::perm_options::add);
  EXPECT_NE(refused.status, 0);
  EXPECT_THAT(refused.err, AllOf(HasSubstr("Permission denied"), HasSubstr("out/")));

  // Sweeps share a folder instead.
  if (GetParam() != "sweep") {
    const OutputFolder rival(scratch / "out", read_json(scratch / "out/.vitreo-job.json"));
    expect_one_line(run(command("out")), 2, "another Vitreo process is writing here");
  }
  if (GetParam() != "import") {
    const Result lost = run(command("out"), with_fault("DEVICE_LOST_AFTER=3"));
    EXPECT_EQ(lost.status, 1);
    EXPECT_THAT(lost.err, AllOf(HasSubstr("the Vulkan device"), HasSubstr("DeviceLost")));
  }
  expect_the_unbroken_result("out");
}

INSTANTIATE_TEST_SUITE_P(, LongCommands, testing::Values("generate", "import", "train", "sweep"),
                         [](const auto& test) { return test.param; });

class Faults : public Commands {
 protected:
  Faults() { succeed("generate" + kShort + "--out data --sequences 2"); }

  /// Sends Ctrl-C as soon as `file` exists.
  Result interrupt(const std::string& arguments, const std::string& file) const {
    return run(arguments,
               fmt::format(R"(sh -c '(until [ -e {} ] || ! kill -0 $$; do sleep 0.01; done; kill -INT $$) & )"
                           R"(exec env --default-signal=INT "$@"' --)",
                           file));
  }

  const std::string train = "train --data data --set data.test_share=0" + kBrief;
};

TEST_F(Faults, CtrlCSavesAndSaysHowToGoOn) {
  const std::string command = train + "--set stage_b.steps=60 --out ";
  EXPECT_THAT(interrupt(command + "run", "run/tensorboard/stage_b").err, HasSubstr("the same command goes on"));
  EXPECT_THAT(run(command + "run").err, HasSubstr("stage_b: resuming from step"));
  succeed(command + "unbroken");
  EXPECT_EQ(sha256_of_file(scratch / "run/model.safetensors"), sha256_of_file(scratch / "unbroken/model.safetensors"));
  EXPECT_THAT(interrupt("generate" + kShort + "--sequences 999 --out many", "many/sequences/seq00000").err,
              HasSubstr("the same command goes on"));
}

TEST_F(Faults, TooLittleMemoryKeepsTheEarlierStages) {
  const Result hungry = run(train + "--out run --set stage_b.batch=100000 --threads 2", "ulimit -d 1500000;");
  EXPECT_EQ(hungry.status, 1);
  EXPECT_THAT(hungry.err, HasSubstr("vitreo: out of memory"));

  const Result mended = run(train + "--out run --threads 2");
  EXPECT_EQ(mended.status, 0);
  EXPECT_THAT(mended.err, AllOf(HasSubstr("stage_b: 4/4"), Not(HasSubstr("stage_a: "))));
  succeed(train + "--out unbroken --threads 2");
  for (const char* file : {"model.safetensors", "config.yaml"})
    EXPECT_EQ(sha256_of_file(scratch / "run" / file), sha256_of_file(scratch / "unbroken" / file)) << file;
  EXPECT_EQ(read_log_without_timings(scratch / "run/log.jsonl"),
            read_log_without_timings(scratch / "unbroken/log.jsonl"));
  expect_one_line(run(train + "--out run --set stage_b.batch=7"), 2, "other settings");
}

TEST_F(Faults, DamageToARunIsNoticedByVerifyAndByItsReaders) {
  succeed(train + "--out run");
  EXPECT_THAT(succeed("verify run"), HasSubstr("all 6 files of weights are whole"));
  const auto expect_noticed = [&](const fs::path& file, const std::string& damaged, const std::string& reader,
                                  const std::string& cause) {
    const std::string whole = read_bytes(file);
    write_file(file, damaged);
    for (const std::string& command : {std::string("verify run"), reader}) {
      const Result result = run(command);
      EXPECT_EQ(result.status, 2) << command;
      EXPECT_THAT(result.err, AllOf(HasSubstr(file.filename()), HasSubstr(cause))) << command;
    }
    write_file(file, whole);
  };
  const auto with = [](const fs::path& file, const std::string& old, const std::string& instead) {
    std::string bytes = read_bytes(file);
    return bytes.replace(bytes.find(old), old.size(), instead);
  };
  const fs::path record = scratch / "run/run.json";
  const fs::path weights = scratch / "run/model.safetensors";
  const std::string search = "search run data flap";
  expect_noticed(record, with(record, "\"seed\": 0", "\"seed\": 1"), search, "altered");
  expect_noticed(record, with(record, "\"format_version\": 1", "\"format_version\": 2"), search, "has format 2");
  expect_noticed(weights, read_bytes(weights).substr(0, 100000), search, "truncated");

  fs::remove(record);
  for (const auto& entry : fs::directory_iterator(scratch / "run/checkpoints")) {
    if (entry.path().filename().string().starts_with("stage_b") && entry.path().extension() == ".safetensors")
      expect_noticed(entry, with(entry, R"(steps_done\":4)", R"(steps_done\":3)"), train + "--out run", "altered");
  }
  const fs::path marker = scratch / "run/.vitreo-job.json";
  write_file(marker, with(marker, R"("vitreo_version": ")", R"("vitreo_version": "9)"));
  expect_one_line(run(train + "--out run"), 2, "was made by Vitreo \"9");
}

TEST_F(Commands, NoLibraryIsLoadedFromTheWorkingFolder) {
  for (const char* library : {"libtorch.so", "libstdc++.so.6"}) scratch.write(library, "not a library");
  succeed("--version");
}

TEST_F(Faults, ResultsThatCannotBePrintedAreAnError) {
  EXPECT_THAT(run("verify data", R"(sh -c '"$@" >/dev/full' --)").err, HasSubstr("No space left on device"));
}

}  // namespace
}  // namespace vitreo
