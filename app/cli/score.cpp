#include "eval/score.h"

#include "app/cli/media_options.h"
#include "core/error.h"

namespace vitreo::cli {

void add_score(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("score", "Score predictions, ours or another tool's, against the truth");
  const CLI::Option* truth = command.add_option("TRUTH", "A label file, a folder of them or a dataset")->required();
  const CLI::Option* predictions =
      command.add_option("PREDICTIONS", "A prediction file or a folder of them")->required();
  const CLI::Option* json = command.add_flag("--json", "Print JSON");
  const auto options = std::make_shared<ScoreOptions>();
  command.add_flag("--subset", options->subset, "Allow videos of the truth to have no prediction");
  command.add_option("--phase-map", options->phase_map, "Rows of a phase as written and the name to use")
      ->type_name("FILE");
  add_columns_option(command, options->truth_columns, "--columns", "The columns of the truth");
  add_columns_option(command, options->prediction_columns, "--prediction-columns", "The columns of the predictions");
  command.add_option("--fps", options->fps, "The rate of frame numbers, where the other side has times")
      ->type_name("F")
      ->transform(number_within(0.01, 1000));
  command.footer("Example:\n  vitreo score data/test runs/eval/predictions/microscope --json");
  command.callback([=] {
    const auto videos = score_files(truth->as<std::string>(), predictions->as<std::string>(), *options);
    const Json summary = total_of(videos).summary();
    if (json->count() > 0) return fmt::println("{}", summary.dump(2));
    fmt::println("{:32} {}", "videos", videos.size());
    for (const auto& [part, figures] : summary.items()) {
      for (const auto& [name, value] : figures.items()) {
        if (value.is_number()) fmt::println("{:32} {:.6f}", fmt::format("{}.{}", part, name), value.get<double>());
      }
    }
  });
}

}  // namespace vitreo::cli
