#include "app/commands/doctor.h"

#include <iostream>

#include "app/cli/command.h"

namespace vitreo::cli {

void add_doctor(CLI::App& app) {
  app.add_subcommand("doctor", "Say which devices will be used, and why")->callback([] { examine_machine(std::cout); });
}

}  // namespace vitreo::cli
