#include "core/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include <array>
#include "core/json.h"

namespace vitreo {
namespace {

/// Most numbers are such as "12.5". Their digits and their power of ten are exact as doubles, so one division rounds
/// them as a full parser would.
std::optional<double> short_decimal(std::string_view text) {
  static constexpr std::array<double, 15> kPowers = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  if (text.empty() || text.size() > kPowers.size()) return std::nullopt;
  int64_t digits = 0;
  size_t decimals = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (const unsigned digit = text[at] - '0'; digit < 10) {
      digits = 10 * digits + digit;
    } else if (text[at] == '.' && decimals == 0 && at + 1 < text.size()) {
      decimals = text.size() - at - 1;
    } else {
      return std::nullopt;
    }
  }
  return static_cast<double>(digits) / kPowers[decimals];
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (const auto piece = trim(text.substr(start, end - start)); !piece.empty()) pieces.push_back(piece);
    start = end + 1;
  }
  return pieces;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  size_t start = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\n' && text[i] != '\r') continue;
    lines.push_back(text.substr(start, i - start));
    if (text.substr(i, 2) == "\r\n") ++i;
    start = i + 1;
  }
  if (start < text.size()) lines.push_back(text.substr(start));
  return lines;
}

std::string with_spaces(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, '_', ' ');
  return text;
}

std::string single_spaced(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  std::string spaced(text);
  for (size_t at = 0; (at = spaced.find(kNoBreakSpace, at)) != std::string::npos;)
    spaced.replace(at, kNoBreakSpace.size(), "  ");
  return fmt::format("{}", fmt::join(split(spaced, " \t\r\n"), " "));
}

std::string valid_text(const std::string& bytes) {
  return Json::parse(Json(bytes).dump(-1, ' ', false, Json::error_handler_t::ignore));
}

bool is_whole_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::optional<double> parse_number(std::string_view text) {
  if (const auto value = short_decimal(text)) return value;
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);  // NOLINT(*-stringview-data-usage): bounded
  if (error != std::errc{} || end != last || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string nearest(std::string_view word, std::span<const std::string> candidates) {
  const std::string wanted = lower(word.substr(0, 200));
  const auto best =
      std::ranges::min_element(candidates, {}, [&](const std::string& name) { return edit_distance(wanted, name); });
  return best == candidates.end() ? std::string{} : *best;
}

std::string spell_time(double seconds) {
  const auto tenths = std::lround(10 * seconds);
  const auto minutes = tenths / 600;
  return fmt::format("{}:{:02}.{}",
                     minutes < 60 ? std::to_string(minutes) : fmt::format("{}:{:02}", minutes / 60, minutes % 60),
                     tenths / 10 % 60, tenths % 10);
}

std::string spell_duration(double seconds) {
  const auto whole = std::lround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

}  // namespace vitreo
