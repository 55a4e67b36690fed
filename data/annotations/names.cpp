#include "data/annotations/names.h"

#include <fmt/ranges.h>
#include <utf8proc.h>

#include <algorithm>
#include <memory>

#include "core/text.h"

namespace vitreo {
namespace {

/// Bytes that are not UTF-8 stay as they are.
std::string normalised(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &result,
                   static_cast<utf8proc_option_t>(options | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(result, std::free);
  return length < 0 ? std::string(text) : std::string(result, result + length);
}

}  // namespace

std::string folded(std::string_view name) {
  return fmt::format("{}", fmt::join(split(normalised(name, UTF8PROC_CASEFOLD | UTF8PROC_LUMP), " \t\r\n_-"), " "));
}

std::string compared_as(const std::string& phase) {
  if (const auto number = parse_number(trim(phase))) return fmt::format("{}", *number);
  std::string key = folded(phase);
  if (key.ends_with('.')) key.pop_back();
  std::ranges::replace(key, ' ', '_');
  return key;
}

std::string plain_name(std::string_view name) {
  std::string plain = normalised(name, UTF8PROC_STRIPMARK);
  for (char& c : plain) {
    const bool is_plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-';
    if (!is_plain) c = ' ';
  }
  return fmt::format("{}", fmt::join(split(plain, " "), "_"));
}

}  // namespace vitreo
