#pragma once

#include <map>
#include <string>

#include "core/json.h"
#include "core/random.h"

namespace vitreo {

/// Makes sentences from the rules in assets/narration/.
///
/// A rule is a list of templates. In a template, `(a|b)` is one of its alternatives, and `{name}` is a fact about the
/// operation or another rule. A speaker's own rules replace the common ones of the same name.
class Grammar {
 public:
  Grammar(const std::string& speaker, Key key);

  std::map<std::string, std::string> facts;

  bool has_rule(const std::string& name) const { return find_rule(name) != nullptr; }

  /// Expands a template, tidies its spaces and starts each sentence with a capital.
  std::string say(std::string_view pattern);

 private:
  const Json* find_rule(const std::string& name) const;
  std::string expand(std::string_view pattern);

  const Json* own_rules_;
  Random random_;
};

/// "a", "a and b", "a, b and c"
std::string listed(const std::vector<std::string>& items);

std::string capitalised(std::string_view text);

}  // namespace vitreo
