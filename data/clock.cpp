#include "data/clock.h"

#include <algorithm>

#include "core/text.h"

namespace vitreo {

std::optional<double> parse_clock(std::string_view text) {
  std::string time(text);
  std::ranges::replace(time, ',', '.');
  const auto fields = split(time, ":");
  if (fields.size() < 2 || fields.size() > 3 || std::ranges::count(time, ':') + 1 != std::ssize(fields))
    return std::nullopt;
  double seconds = 0;
  for (size_t i = 0; i < fields.size(); ++i) {
    const auto value = parse_number(fields[i]);
    const bool is_last = i + 1 == fields.size();
    if (!value || fields[i].find_first_not_of(is_last ? "0123456789." : "0123456789") != std::string_view::npos ||
        (i > 0 && *value >= 60)) {
      return std::nullopt;
    }
    seconds = seconds * 60 + *value;
  }
  return seconds;
}

}  // namespace vitreo
