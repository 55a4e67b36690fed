#include "eval/text/stemmer.h"

#include <algorithm>
#include <map>
#include <vector>

namespace vitreo {
namespace {

/// An ending, and what takes its place.
using Endings = std::vector<std::pair<std::string_view, std::string_view>>;

const std::map<std::string, std::string> kIrregular = {
    {"sky", "sky"},          {"skies", "sky"},       {"dying", "die"},      {"lying", "lie"},
    {"tying", "tie"},        {"news", "news"},       {"howe", "howe"},      {"inning", "inning"},
    {"innings", "inning"},   {"outing", "outing"},   {"outings", "outing"}, {"canning", "canning"},
    {"cannings", "canning"}, {"proceed", "proceed"}, {"exceed", "exceed"},  {"succeed", "succeed"}};
const Endings kPlurals = {{"sses", "ss"}, {"ies", "i"}, {"ss", "ss"}, {"s", ""}};
const Endings kDoubleSuffixes = {{"ational", "ate"}, {"tional", "tion"}, {"enci", "ence"},   {"anci", "ance"},
                                 {"izer", "ize"},    {"bli", "ble"},     {"entli", "ent"},   {"eli", "e"},
                                 {"ousli", "ous"},   {"ization", "ize"}, {"ation", "ate"},   {"ator", "ate"},
                                 {"alism", "al"},    {"iveness", "ive"}, {"fulness", "ful"}, {"ousness", "ous"},
                                 {"aliti", "al"},    {"iviti", "ive"},   {"biliti", "ble"},  {"fulli", "ful"}};
const Endings kDerivations = {{"icate", "ic"}, {"ative", ""}, {"alize", "al"}, {"iciti", "ic"},
                              {"ical", "ic"},  {"ful", ""},   {"ness", ""}};
const Endings kLastSuffixes = {{"al", ""},   {"ance", ""}, {"ence", ""},  {"er", ""},   {"ic", ""},  {"able", ""},
                               {"ible", ""}, {"ant", ""},  {"ement", ""}, {"ment", ""}, {"ent", ""}, {"ou", ""},
                               {"ism", ""},  {"ate", ""},  {"iti", ""},   {"ous", ""},  {"ive", ""}, {"ize", ""}};

/// A 'c' or 'v' for each letter but the last `less`. A y after a consonant is a vowel.
std::string sounds(std::string_view word, size_t less = 0) {
  std::string pattern;
  for (const char letter : word.substr(0, word.size() - less)) {
    const bool vowel = std::string_view("aeiou").contains(letter);
    pattern += vowel || (letter == 'y' && pattern.ends_with('c')) ? 'v' : 'c';
  }
  return pattern;
}

/// How often a consonant follows a vowel.
int measure(std::string_view word, size_t less = 0) {
  const std::string pattern = sounds(word, less);
  int count = 0;
  for (size_t at = pattern.find("vc"); at != std::string::npos; at = pattern.find("vc", at + 2)) ++count;
  return count;
}

bool ends_short(std::string_view word) {
  const std::string pattern = sounds(word);
  return pattern == "vc" || (pattern.ends_with("cvc") && !std::string_view("wxy").contains(word.back()));
}

/// Only the first ending that fits is tried. True if it was replaced.
bool replace_ending(std::string& word, const Endings& endings, int least_measure) {
  const auto found = std::ranges::find_if(endings, [&](const auto& ending) { return word.ends_with(ending.first); });
  if (found == endings.end() || measure(word, found->first.size()) < least_measure) return false;
  word.replace(word.size() - found->first.size(), found->first.size(), found->second);
  return true;
}

void drop_tense(std::string& word) {
  if (replace_ending(word, {{"ied", word.size() == 4 ? "ie" : "i"}}, 0)) return;
  if (word.ends_with("eed")) {
    replace_ending(word, {{"eed", "ee"}}, 1);
    return;
  }
  const size_t ending = word.ends_with("ed") ? 2 : word.ends_with("ing") ? 3 : 0;
  if (ending == 0 || !sounds(word, ending).contains('v')) return;
  word.resize(word.size() - ending);
  if (replace_ending(word, {{"at", "ate"}, {"bl", "ble"}, {"iz", "ize"}}, 0)) return;
  if (word.size() > 1 && word.back() == word[word.size() - 2] && sounds(word).back() == 'c') {
    if (!std::string_view("lsz").contains(word.back())) word.pop_back();
  } else if (measure(word) == 1 && ends_short(word)) {
    word += 'e';
  }
}

}  // namespace

std::string porter_stem(std::string word) {
  if (kIrregular.contains(word)) return kIrregular.at(word);
  if (word.size() <= 2) return word;
  replace_ending(word, word.size() == 4 && word.ends_with("ies") ? Endings{{"s", ""}} : kPlurals, 0);
  drop_tense(word);
  if (word.size() > 2 && word.back() == 'y' && sounds(word, 1).back() == 'c') word.back() = 'i';

  replace_ending(word, {{"alli", "al"}}, 1);
  replace_ending(word, word.ends_with("logi") ? Endings{{"ogi", "og"}} : kDoubleSuffixes, 1);
  replace_ending(word, kDerivations, 1);
  replace_ending(word, word.ends_with("sion") || word.ends_with("tion") ? Endings{{"ion", ""}} : kLastSuffixes, 2);

  if (word.ends_with('e') && measure(word, 1) > (ends_short(word.substr(0, word.size() - 1)) ? 1 : 0)) word.pop_back();
  if (word.ends_with("ll") && measure(word, 1) > 1) word.pop_back();
  return word;
}

}  // namespace vitreo
