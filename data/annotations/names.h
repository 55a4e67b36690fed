#pragma once

#include <string>
#include <string_view>

namespace vitreo {

/// What is left of a name once letter case, Unicode form and the choice of space, hyphen or underscore are ignored.
std::string folded(std::string_view name);

/// The key by which phases are compared: `folded`, with underscores and without a final period, or the shortest form
/// of a number ("3" for "3.0").
std::string compared_as(const std::string& phase);

/// ASCII letters, digits, hyphens and underscores only, without accents; empty if nothing else is left.
std::string plain_name(std::string_view name);

}  // namespace vitreo
