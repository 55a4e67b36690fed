#pragma once

#include "tests/support/commands.h"
#include "tests/support/media.h"
#include "tests/support/training_log.h"

namespace vitreo {

/// Small forms of the four commands that run overnight.
class LongCommands : public Commands, public testing::WithParamInterface<std::string> {
 protected:
  LongCommands() {
    if (GetParam() == "sweep") scratch.write("plan.yaml", "seeds: [0, 1]\nvariants: {a: {}}\ntest: {usual: live:tiny}");
    if (GetParam() != "import") return;
    fs::create_directory(scratch / "in");
    for (int i = 0; i < 4; ++i)
      ffmpeg(scratch, fmt::format("-f lavfi -i testsrc2=s=320x240:d={} in/{}.mp4", 20 + i, i));
  }

  static std::string command(const std::string& out) {
    const std::string training = kBrief +
                                 "--set stage_b.steps=12 --set checkpoint_every_s=0 --set scene.procedure.duration_s=4 "
                                 "--set 'data={store: true, train_sequences: 2, test_sequences: 1}' "
                                 "--set 'scene.microscope.size=[64, 64]'";
    const std::map<std::string, std::string> arguments = {{"generate", kShort + "--sequences 12"},
                                                          {"import", " in --fps 10"},
                                                          {"train", training},
                                                          {"sweep", " plan.yaml" + training}};
    return GetParam() + arguments.at(GetParam()) + " --out " + out;
  }

  /// The checksum of every file, but for those that tell the time or name their folder.
  std::map<fs::path, std::string> results_in(const std::string& out) const {
    auto results = ignore_log_timings(contents_of(scratch / out), scratch / out);
    std::erase_if(results, [](const auto& file) {
      const std::string name = file.first.filename();
      return name.starts_with("events.out") || name == "scores.json" || name == "results.csv" || name == "report.html";
    });
    return results;
  }

  void expect_the_unbroken_result(const std::string& out) {
    if (unbroken_.empty()) {
      succeed(command("unbroken"));
      unbroken_ = results_in("unbroken");
    }
    succeed(command(out));
    EXPECT_THAT(results_in(out), testing::ContainerEq(unbroken_)) << out;
  }

 private:
  std::map<fs::path, std::string> unbroken_;
};

}  // namespace vitreo
