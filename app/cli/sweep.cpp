#include "app/commands/sweep/sweep.h"

#include "app/cli/command.h"
#include "core/error.h"

namespace vitreo::cli {

void add_sweep(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("sweep", "Run an experiment: variants by seeds by test domains");
  const auto options = std::make_shared<SweepOptions>();
  command
      .add_option("EXPERIMENT", options->experiment.name_or_path,
                  "A preset (randomization, ablations, own_videos, vidlm_ablation) or a YAML file")
      ->required();
  command.add_option("--out", options->out, "The folder for all runs, results.csv and the report")
      ->type_name("DIR")
      ->required();
  command.add_option("--data", options->data, "The dataset that the experiment calls $data")->type_name("DATA");
  command.add_option("--split", options->split, "As for train")->type_name("FILE");
  add_set_option(command, options->experiment.sets);
  command.footer(
      "Examples:\n  vitreo sweep randomization --out sweeps/randomization\n  vitreo sweep own_videos --data data/real "
      "--out sweeps/mine");
  command.callback([=] {
    sweep(*options);
    fmt::println("Results: {}\nReport: {}", options->out / "results.csv", options->out / "report.html");
  });
}

}  // namespace vitreo::cli
