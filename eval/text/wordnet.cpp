#include "eval/text/wordnet.h"

#include <charconv>

#include "core/error.h"
#include "core/text.h"

namespace vitreo {
namespace {

std::string_view line_at(std::string_view text, size_t start) {
  text.remove_prefix(std::min(start, text.size()));
  return text.substr(0, text.find('\n'));
}

/// The fields of the line that starts with `word`, in a sorted file.
std::vector<std::string_view> entry_of(std::string_view index, const std::string& word) {
  const std::string start = word + ' ';
  for (size_t low = 0, high = word.empty() ? 0 : index.size(); low < high;) {
    const size_t first = index.substr(0, (low + high) / 2).rfind('\n') + 1;
    const std::string_view line = line_at(index, first);
    if (line.starts_with(start)) return split(line, " ");
    if (line < start) {
      low = first + line.size() + 1;
    } else {
      high = first;
    }
  }
  return {};
}

size_t whole_number(std::string_view digits, int base) {
  size_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  return value;
}

/// A sense's line is: offset, file, part of speech, the count of words in hexadecimal, and each word with an id.
void add_words(std::set<std::string>& words, std::string_view senses, std::string_view offset) {
  const auto fields = split(line_at(senses, whole_number(offset, 10)), " ");
  if (fields.size() < 4 || fields[0] != offset || fields.size() < 4 + 2 * whole_number(fields[3], 16))
    throw InputError("WordNet's files are damaged: no sense starts at byte {}", offset);
  for (size_t i = 0; i < whole_number(fields[3], 16); ++i) {
    const std::string_view word = fields[4 + 2 * i];
    if (!word.contains('_')) words.emplace(word.substr(0, word.find('(')));
  }
}

}  // namespace

fs::path WordNet::usual_folder() {
  const char* named = std::getenv("WNSEARCHDIR");
  return named != nullptr ? named : "/usr/share/wordnet";
}

WordNet::WordNet(const fs::path& folder) {
  const std::map<std::string, std::string_view> endings = {
      {"noun", "s: ses:s ves:f xes:x zes:z ches:ch shes:sh men:man ies:y"},
      {"verb", "s: ies:y es:e es: ed:e ed: ing:e ing:"},
      {"adj", "er: est: er:e est:e"},
      {"adv", ""}};
  for (const auto& [name, rules] : endings) {
    Part& part =
        parts_.emplace_back(Part{{}, read_bytes(folder / ("index." + name)), read_bytes(folder / ("data." + name))});
    for (const std::string_view rule : split(rules, " "))
      part.endings.emplace_back(rule.substr(0, rule.find(':')), rule.substr(rule.find(':') + 1));
    const std::string irregular = read_bytes(folder / (name + ".exc"));
    for (const std::string_view line : split(irregular, "\n")) {
      const auto forms = split(line, " ");
      part.irregular[std::string(forms[0])] = std::vector<std::string>(forms.begin() + 1, forms.end());
    }
  }
}

std::set<std::string> WordNet::synonyms(const std::string& word) const {
  std::set<std::string> words;
  for (const Part& part : parts_) {
    const bool regular = !part.irregular.contains(word);
    std::vector<std::string> forms = regular ? std::vector<std::string>() : part.irregular.at(word);
    for (const auto& [ending, base] : part.endings) {
      if (regular && word.ends_with(ending)) forms.push_back(word.substr(0, word.size() - ending.size()).append(base));
    }
    forms.push_back(word);
    for (const std::string& form : forms) {
      // The third field counts the senses, whose offsets end the line.
      const auto fields = entry_of(part.index, form);
      const size_t senses = fields.size() > 2 ? std::min(whole_number(fields[2], 10), fields.size()) : 0;
      for (const std::string_view offset : std::span(fields).last(senses)) add_words(words, part.senses, offset);
    }
  }
  return words;
}

}  // namespace vitreo
