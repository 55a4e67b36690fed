#include "core/json_limits.h"

#include <vector>

#include "core/error.h"

namespace vitreo {

void check_json_limits(std::string_view text, const std::filesystem::path& origin, size_t most_keys) {
  constexpr size_t kDeepest = 64;
  std::vector<size_t> keys;  // of each open object or array
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') in_string = !in_string;
    if (in_string) {
      at += c == '\\' ? 1 : 0;
    } else if (c == '{' || c == '[') {
      keys.push_back(0);
      if (keys.size() > kDeepest) throw InputError("{}: is nested deeper than the limit of {}", origin, kDeepest);
    } else if (!keys.empty() && (c == '}' || c == ']')) {
      keys.pop_back();
    } else if (!keys.empty() && c == ':' && ++keys.back() > most_keys) {
      throw InputError("{}: has an object with more keys than the limit of {}", origin, most_keys);
    }
  }
}

}  // namespace vitreo
