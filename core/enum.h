#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/text.h"

/// Declares an enumeration whose enumerators are also its names in files and settings.
#define VITREO_ENUM(Name, ...)                                                 \
  enum class Name : std::uint8_t { __VA_ARGS__ };                              \
  inline const std::vector<std::string>& enumerator_names(Name) {              \
    static const auto pieces = ::vitreo::split(#__VA_ARGS__, ",");             \
    static const std::vector<std::string> names(pieces.begin(), pieces.end()); \
    return names;                                                              \
  }

namespace vitreo {

template <class Enum>
const std::vector<std::string>& names_of() {
  return enumerator_names(Enum{});
}

template <class Enum>
const std::string& name_of(Enum value) {
  return names_of<Enum>().at(static_cast<size_t>(value));
}

template <class Enum>
std::optional<Enum> from_name(std::string_view name) {
  const auto& names = names_of<Enum>();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace vitreo
