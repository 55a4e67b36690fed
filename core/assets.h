#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace vitreo {

using EmbeddedFiles = std::map<std::string_view, std::string_view>;

/// Every file under assets/, built into the program. Defined by cmake/embed.cmake.
const EmbeddedFiles& embedded_assets();

/// One asset by its path under assets/, such as "scenes/tiny.yaml".
std::string_view asset(std::string_view path);

/// The names, without extension, of the assets in a folder.
std::vector<std::string> asset_names(std::string_view folder);

std::string_view version();

}  // namespace vitreo
