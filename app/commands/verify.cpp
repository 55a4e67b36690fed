#include "app/commands/verify.h"

#include "app/runs/run.h"
#include "core/error.h"
#include "core/log.h"
#include "data/dataset/dataset.h"
#include "trainer/weights_check.h"

namespace vitreo {
namespace {

std::string verify_dataset(const fs::path& folder) {
  Dataset dataset(folder);
  const std::vector<std::string> problems = dataset.verify();
  for (const std::string& problem : problems) log_line(problem);
  if (!problems.empty()) {
    throw InputError("{}: {} of {} sequences are damaged; the command that made it makes them again", folder,
                     problems.size(), dataset.size());
  }
  return fmt::format("all {} sequences are whole", dataset.size());
}

std::string verify_run(const fs::path& folder) {
  std::set<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ".safetensors") files.insert(entry.path());
  }
  if (Run::is_whole(folder)) files.insert(weights_of(folder));
  size_t damaged = 0;
  for (const fs::path& file : files) {
    try {
      check_weights_file(file);
    } catch (const InputError& error) {
      log_line(error.what());
      ++damaged;
    }
  }
  if (damaged > 0) throw InputError("{}: {} of {} files of weights are damaged", folder, damaged, files.size());
  Run::read(folder);  // refuses a record that is missing or altered
  return fmt::format("its record and all {} files of weights are whole", files.size());
}

}  // namespace

std::string verify(const fs::path& folder) {
  const bool is_run = fs::exists(folder / "config.yaml") && !Dataset::is_at(folder);
  return is_run ? verify_run(folder) : verify_dataset(folder);
}

}  // namespace vitreo
