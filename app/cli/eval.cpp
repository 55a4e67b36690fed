#include "app/cli/command.h"
#include "app/commands/inference/evaluate.h"
#include "app/runs/run_summary.h"
#include "core/error.h"

namespace vitreo::cli {

void add_eval(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("eval", "Predict with a run, score it and write a report");
  const auto options = std::make_shared<EvalOptions>();
  command.add_option("RUN", options->run, "A trained run's folder")->required();
  command.add_option("--out", options->out, "The folder for predictions, metrics and the report")
      ->type_name("DIR")
      ->required();
  add_data_option(command, options->data, "what the run held out");
  command.add_flag("--held-out", options->held_out_only, "Score only the videos in --data that the run held out");
  add_choice_option(command, "--scans", options->scans, "Spoil the B-scans, to see what the model takes from them");
  add_text_scoring_options(command, options->text);
  add_set_option(command, options->sets);
  command.footer("Example:\n  vitreo eval runs/demo --data data/test --out runs/demo-on-test");
  command.callback([=] {
    const Json metrics = evaluate(*options);
    fmt::println("{}Report: {}", summarise_metrics(metrics), options->out / "report.html");
  });
}

}  // namespace vitreo::cli
