#include "core/assets.h"

#include <filesystem>

#include "core/error.h"

namespace vitreo {

std::string_view asset(std::string_view path) {
  const auto found = embedded_assets().find(path);
  check_invariant(found != embedded_assets().end(), fmt::format("the asset {} is built in", path));
  return found->second;
}

std::vector<std::string> asset_names(std::string_view folder) {
  std::vector<std::string> names;
  for (const auto& [name, bytes] : embedded_assets()) {
    const std::filesystem::path path(name);
    if (path.parent_path() == folder) names.push_back(path.stem().string());
  }
  return names;
}

std::string_view version() { return VITREO_VERSION; }

}  // namespace vitreo
