#include "app/commands/generate.h"

#include "app/cli/command.h"
#include "core/error.h"

namespace vitreo::cli {

void add_generate(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("generate", "Simulate operations and store them as a dataset");
  const auto options = std::make_shared<GenerateOptions>();
  command.add_option("SCENE", options->scene.name_or_path, "A preset or a YAML file")->capture_default_str();
  const CLI::Option* out = command.add_option("--out", options->out, "The dataset's folder")->type_name("DATA");
  command.add_option("--sequences", options->sequences, "How many operations, each on its own eye")
      ->transform(whole_number(1, 10'000'000))
      ->capture_default_str();
  add_seed_option(command, options->seed);
  add_set_option(command, options->scene.sets);
  const CLI::Option* dry_run = command.add_flag("--dry-run", "Only estimate the time and disk space needed");
  command.footer("Example:\n  vitreo generate standard --out data/peels --sequences 20 --set eye.erm_stage=2");
  command.callback([=] {
    if (dry_run->count() > 0) {
      const GenerateEstimate estimate = estimate_generate(*options);
      fmt::println("{} sequences, {} frames: about {} and {:.3g} GB on disk", options->sequences, estimate.frames,
                   spell_duration(estimate.seconds), estimate.bytes / 1e9);
      return;
    }
    if (out->count() == 0) throw CLI::RequiredError("--out");
    generate(*options);
    fmt::println("{}", options->out);
  });
}

}  // namespace vitreo::cli
