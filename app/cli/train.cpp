#include "app/commands/train/train.h"

#include "app/cli/command.h"
#include "app/commands/inference/evaluate.h"
#include "app/runs/run_summary.h"
#include "core/error.h"

namespace vitreo::cli {
namespace {

void train_and_tell(const TrainOptions& options) {
  const Json metrics = train(options);
  if (metrics.is_null()) return fmt::println("{}", options.out);
  fmt::println("{}Report: {}", summarise_metrics(metrics), options.out / "report.html");
}

}  // namespace

void add_train(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("train", "Train every stage of a recipe, and score the held-out eyes");
  const auto options = std::make_shared<TrainOptions>();
  command.add_option("RECIPE", options->recipe.name_or_path, "A preset or a YAML file")->capture_default_str();
  command.add_option("--out", options->out, "The run's folder")->type_name("RUN")->required();
  add_data_option(command, options->data, "the recipe's scene, live");
  add_seed_option(command, options->seed);
  command
      .add_option("--split", options->split, "A table that gives each video's split, or its group, such as a surgeon")
      ->type_name("FILE");
  add_set_option(command, options->recipe.sets);
  command.footer(
      "Examples:\n  vitreo train paper --data data/real --split surgeons.csv --set data.folds=5 --out runs/study\n"
      "  vitreo train --out runs/first --data data/peels --data live:tiny --set scene.eye.erm_stage=3");
  command.callback([=] { train_and_tell(*options); });
}

void add_demo(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("demo", "Simulate, train, evaluate and report, in a few minutes");
  const auto options = std::make_shared<TrainOptions>(TrainOptions{.out = "runs/demo"});
  command.add_option("--out", options->out, "The run's folder")->type_name("RUN")->capture_default_str();
  add_seed_option(command, options->seed);
  command.callback([=] { train_and_tell(*options); });
}

}  // namespace vitreo::cli
