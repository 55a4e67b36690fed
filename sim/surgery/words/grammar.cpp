#include "sim/surgery/words/grammar.h"

#include <fmt/ranges.h>

#include "core/error.h"
#include "core/settings/config.h"

namespace vitreo {
namespace {

const Json& common_rules() {
  static const Json rules = yaml_asset("narration/remarks.yaml");
  return rules;
}

const Json& speakers() {
  static const Json rules = yaml_asset("narration/speakers.yaml");
  return rules;
}

}  // namespace

Grammar::Grammar(const std::string& speaker, Key key) : own_rules_(&speakers().at(speaker)), random_(key) {}

const Json* Grammar::find_rule(const std::string& name) const {
  for (const Json* rules : {own_rules_, &common_rules()}) {
    if (const auto rule = rules->find(name); rule != rules->end()) return &*rule;
  }
  return nullptr;
}

std::string Grammar::expand(std::string_view pattern) {
  const size_t open = pattern.find_first_of("({");
  if (open == std::string_view::npos) return std::string(pattern);
  const size_t close = pattern.find(pattern[open] == '(' ? ')' : '}', open);
  check_invariant(close != std::string_view::npos, "the grammar's brackets are closed");
  const std::string inside(pattern.substr(open + 1, close - open - 1));

  std::string choice;
  if (pattern[open] == '(') {
    std::vector<std::string> alternatives(1);
    for (const char c : inside) c == '|' ? alternatives.emplace_back() : alternatives.back() += c;
    choice = random_.pick(alternatives);
  } else if (const auto fact = facts.find(inside); fact != facts.end()) {
    choice = fact->second;
  } else {
    const Json* rule = find_rule(inside);
    check_invariant(rule != nullptr, "the grammar has a rule or fact named " + inside);
    choice = random_.pick(*rule).get<std::string>();
  }
  const std::string head = std::string(pattern.substr(0, open)) + expand(choice);
  return head + expand(pattern.substr(close + 1));
}

std::string Grammar::say(std::string_view pattern) {
  const std::string words = expand(pattern);
  std::string text;
  for (const std::string_view word : split(words, " ")) {
    const bool starts_sentence = text.empty() || text.back() == '.' || text.back() == '?';
    if (!text.empty() && word[0] != ',' && word[0] != '.') text += ' ';
    text += starts_sentence ? capitalised(word) : word;
  }
  return text;
}

std::string listed(const std::vector<std::string>& items) {
  if (items.size() == 1) return items[0];
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::string capitalised(std::string_view text) {
  return static_cast<char>(std::toupper(static_cast<unsigned char>(text.at(0)))) + std::string(text.substr(1));
}

}  // namespace vitreo
