#include "app/commands/export.h"

#include "app/cli/command.h"
#include "core/error.h"

namespace vitreo::cli {

void add_export(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("export", "Write a dataset in another tool's layout");
  const auto options = std::make_shared<ExportOptions>();
  command.add_option("DATA", options->data, "A dataset")->required();
  add_choice_option(command, "--format", options->format, "FIDO's scenarios, COCO's annotations or MS-TCN's features");
  command.get_option("--format")->required();
  command.add_option("--out", options->out, "A new folder")->type_name("DIR")->required();
  command
      .add_option("--features", options->features,
                  fmt::format("For mstcn: a run, or a ResNet; {} by default", kUsualFeatures))
      ->type_name("MODEL");
  command.footer("Example:\n  vitreo export data/peels --format coco --out exports/coco");
  command.callback([=] {
    export_dataset(*options);
    fmt::println("{}", options->out);
  });
}

}  // namespace vitreo::cli
