#include <csignal>
#include <cstring>

#include "app/cli/command.h"
#include "core/assets.h"
#include "core/error.h"
#include "core/interruption.h"
#include "core/out_of_memory.h"
#include "core/parallel/threads.h"
#include "core/ranks.h"

namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;
const std::set<std::string> kDivided = {"demo", "generate", "sweep", "train"};
const std::set<std::string> kResumable = {"demo", "generate", "import", "predict", "sweep", "train"};

int report(std::string message, int status) noexcept {
  std::ranges::replace(message, '\n', ' ');
  std::fprintf(stderr, "vitreo: %s\n", message.c_str());
  vitreo::ranks::abort(status);
  return status;
}

int run(int argc, char** argv) {
  using namespace vitreo;
  CLI::App app("Simulates retinal surgery, and trains models on it.", "vitreo");
  app.set_version_flag("--version", "vitreo " + std::string(version()));
  app.fallthrough();
  app.require_subcommand(0, 1);
  int threads = 0;
  app.add_option("--threads", threads, "Cores to use; all by default")
      ->envname("VITREO_THREADS")
      ->transform(cli::whole_number(1, 4096));
  app.parse_complete_callback([&] {
    set_thread_budget(threads);
    for (const CLI::App* command : app.get_subcommands()) {
      const std::string& name = command->get_name();
      if (ranks::get_world_size() > 1 && !kDivided.contains(name))
        throw InputError("{} runs as one process; only generate, train and sweep divide their work", name);
      if (ranks::is_root_rank() && kResumable.contains(name))
        announce_interruptions(
            "\nvitreo: interrupted; finished work is saved, and the same command goes on from there\n");
      if (!ranks::is_root_rank()) announce_interruptions("");
    }
  });
  for (const auto add :
       {cli::add_demo, cli::add_generate, cli::add_import, cli::add_preview, cli::add_verify, cli::add_export,
        cli::add_train, cli::add_predict, cli::add_search, cli::add_eval, cli::add_sweep, cli::add_score,
        cli::add_instruct, cli::add_ask, cli::add_score_text, cli::add_settings, cli::add_doctor}) {
    add(app);
  }
  app.footer(
      "Examples:\n  vitreo demo\n  vitreo preview --out peel.html\n  vitreo generate --out data/peels --sequences 20\n"
      "  vitreo train --data data/peels --out runs/mine\nEach command's --help has more.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    const auto chosen = app.get_subcommands();
    throw InputError("{}; see `vitreo {}--help`", error.what(), chosen.empty() ? "" : chosen[0]->get_name() + ' ');
  }
  if (!app.get_subcommands().empty()) return 0;
  std::fputs(app.help().c_str(), stderr);
  return kBadInput;
}

}  // namespace

int main(int argc, char** argv) {
  // Past a limit on file size, a write then fails with a message instead of killing the process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    vitreo::ranks::start();
    if (!vitreo::ranks::is_root_rank() && std::freopen("/dev/null", "w", stdout) == nullptr) return kFailed;
    const int status = run(argc, argv);
    if (std::fflush(stdout) != 0) throw vitreo::Failure("standard output: cannot write: {}", std::strerror(errno));
    vitreo::ranks::finish();
    return status;
  } catch (const vitreo::InputError& error) {
    return report(error.what(), kBadInput);
  } catch (const std::exception& error) {
    if (vitreo::is_out_of_memory(error))
      return report("out of memory; finished work is saved. Free some, or use fewer --threads or a smaller batch",
                    kFailed);
    const std::string message = error.what();
    return report(message.substr(0, message.find("\nException raised from")), kFailed);  // LibTorch adds its stack
  }
}
