#include "app/commands/verify.h"

#include "app/cli/command.h"
#include "core/log.h"

namespace vitreo::cli {

void add_verify(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("verify", "Check a dataset's or a run's checksums and completeness");
  const auto folder = std::make_shared<fs::path>();
  command.add_option("FOLDER", *folder, "A dataset or a run")->required();
  command.footer("Example:\n  vitreo verify data/peels");
  command.callback([=] { fmt::println("{}: {}", *folder, verify(*folder)); });
}

}  // namespace vitreo::cli
