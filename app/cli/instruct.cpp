#include "app/commands/qa/instruct.h"

#include <fmt/format.h>

#include "app/cli/command.h"

namespace vitreo::cli {

void add_instruct(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("instruct", "Write questions and answers about a dataset's videos");
  const auto options = std::make_shared<InstructOptions>();
  command.add_option("DATA", options->data, "A simulated or imported dataset")->required();
  command.add_option("--out", options->out, "The SVU-31K records")->type_name("FILE.json")->required();
  add_seed_option(command, options->seed);
  command
      .add_option("--test-share", options->test_share, "Of simulated eyes, which get held-out wordings; 0.2 by default")
      ->type_name("SHARE")
      ->transform(number_within(0, 0.9));
  command
      .add_option("--filter", options->filter, "A run of the filter recipe, which drops clips that are not surgical")
      ->type_name("RUN");
  add_endpoint_options(command, options->endpoint, "writes questions about real videos");
  command.footer(
      "Examples:\n  vitreo instruct data/peels --out peels.json\n"
      "  vitreo instruct data/real --out real.json --endpoint http://localhost:8000/v1 --model my-model");
  command.callback([=] { fmt::println("{}", instruct(*options)); });
}

}  // namespace vitreo::cli
