#pragma once

#include <filesystem>
#include <string_view>

namespace vitreo {

/// `Json` finds a key by looking at each, so an object's cost grows with the square of their number.
constexpr size_t kMostOrderedKeys = 20000;

/// Refuses JSON text that would exhaust the stack or take hours, before it is parsed. Other text passes.
void check_json_limits(std::string_view text, const std::filesystem::path& origin, size_t most_keys = kMostOrderedKeys);

}  // namespace vitreo
