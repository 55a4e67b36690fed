#include "app/commands/preview.h"

#include "app/cli/command.h"
#include "core/error.h"

namespace vitreo::cli {

void add_preview(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("preview", "Show one operation as a contact sheet, a video or a page that plays");
  const auto options = std::make_shared<PreviewOptions>();
  command.add_option("SOURCE", options->source.name_or_path, "A dataset, a scene preset or a scene file")
      ->capture_default_str();
  command.add_option("--out", options->out, "A .png contact sheet, an .mp4 video or an .html viewer")
      ->type_name("FILE")
      ->required();
  command.add_option("--sequence", options->sequence, "Its id or number; the first by default")->type_name("ID");
  command.add_option("--run", options->run, "Draws its predictions in the viewer")->type_name("RUN");
  add_seed_option(command, options->seed);
  add_set_option(command, options->source.sets);
  command.add_flag("--overwrite", options->overwrite, "Replace a different file of that name");
  command.footer(
      "Examples:\n  vitreo preview data/peels --sequence 3 --out peel.mp4\n  vitreo preview shifted --run runs/demo "
      "--out shifted.html");
  command.callback([=] {
    preview(*options);
    fmt::println("{}", options->out);
  });
}

}  // namespace vitreo::cli
