#pragma once

#include <optional>
#include <string_view>

namespace vitreo {

/// The seconds in "1:05", "01:02:03.5" or "00:01:05,250". Two fields are minutes and seconds.
std::optional<double> parse_clock(std::string_view text);

}  // namespace vitreo
