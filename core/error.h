#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fmt/std.h>

#include <source_location>
#include <stdexcept>
#include <string_view>

namespace vitreo {

/// The user can mend this. The message is one line that names the place and the cause; `main` exits with 2.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// The machine let us down (a disk, a driver, a diverging loss); `main` exits with 1.
class Failure : public std::runtime_error {
 public:
  template <class... Args>
  explicit Failure(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// States an invariant. A breach is a bug in Vitreo, never bad input.
inline void check_invariant(bool holds, std::string_view invariant,
                            std::source_location place = std::source_location::current()) {
  if (!holds) {
    throw std::logic_error(fmt::format("bug in Vitreo at {}:{}: expected that {}; the same command replays it",
                                       place.file_name(), place.line(), invariant));
  }
}

}  // namespace vitreo
