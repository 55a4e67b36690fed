#include "trainer/models/wordpiece.h"

#include <utf8proc.h>

#include "core/error.h"

namespace vitreo {
namespace {

constexpr size_t kLongestWord = 100;
constexpr std::array kSpecialTokens = {"[CLS]", "[SEP]", "[MASK]", "[PAD]", "[UNK]"};

/// "Lu", "Mn", "Zs" and so on.
std::string_view category_of(char32_t letter) { return utf8proc_category_string(static_cast<int32_t>(letter)); }

bool is_space(char32_t letter) {
  return letter == '\t' || letter == '\n' || letter == '\r' || category_of(letter)[0] == 'Z';
}

bool is_dropped(char32_t letter) {
  const std::string_view category = category_of(letter);
  return letter == 0xFFFD || category == "Cc" || category == "Cf" || category == "Co";
}

bool is_punctuation(char32_t letter) {
  return letter < 128 ? std::ispunct(static_cast<int>(letter)) != 0 : category_of(letter)[0] == 'P';
}

bool is_ideograph(char32_t letter) {
  constexpr std::array<std::array<char32_t, 2>, 7> kBlocks = {{{0x3400, 0x4DBF},
                                                               {0x4E00, 0x9FFF},
                                                               {0xF900, 0xFAFF},
                                                               {0x20000, 0x2A6DF},
                                                               {0x2A700, 0x2B81F},
                                                               {0x2B920, 0x2CEAF},
                                                               {0x2F800, 0x2FA1F}}};
  return std::ranges::any_of(kBlocks, [&](const auto& block) { return letter >= block[0] && letter <= block[1]; });
}

std::vector<int32_t> letters_of(std::string_view text, bool decomposed) {
  const auto decode = [&](std::vector<int32_t>& letters) {
    return utf8proc_decompose(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), letters.data(),
                              std::ssize(letters), static_cast<utf8proc_option_t>(decomposed ? UTF8PROC_DECOMPOSE : 0));
  };
  std::vector<int32_t> letters;
  const auto count = decode(letters);
  if (count < 0) throw InputError("{:?} is not UTF-8 text", text);
  letters.resize(count);
  decode(letters);
  return letters;
}

std::string utf8_of(std::u32string_view letters) {
  std::string text;
  for (const char32_t letter : letters) {
    std::array<uint8_t, 4> bytes{};
    text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(static_cast<int32_t>(letter), bytes.data()));
  }
  return text;
}

}  // namespace

WordPiece::WordPiece(const Json& description)
    : lowercase_(description.at("lowercase")),
      strip_accents_(description.at("strip_accents")),
      split_ideographs_(description.at("split_ideographs")) {
  int64_t id = 0;
  for (const Json& token : description.at("vocabulary")) ids_[token] = id++;
}

int64_t WordPiece::id_of(const std::string& token) const {
  const auto found = ids_.find(token);
  if (found == ids_.end()) throw InputError("BERT's vocabulary lacks {}", token);
  return found->second;
}

std::vector<std::u32string> WordPiece::words_of(std::string_view text) const {
  std::vector<std::u32string> words(1);
  for (const int32_t code : letters_of(text, strip_accents_)) {
    const auto letter = static_cast<char32_t>(lowercase_ ? utf8proc_tolower(code) : code);
    if (is_space(letter)) {
      words.emplace_back();
    } else if (is_punctuation(letter) || (split_ideographs_ && is_ideograph(letter))) {
      words.insert(words.end(), {{letter}, {}});
    } else if (!is_dropped(letter) && !(strip_accents_ && category_of(letter) == "Mn")) {
      words.back() += letter;
      if (lowercase_ && code == U'İ') words.back() += U'\u0307';  // the one capital whose small form is two letters
    }
  }
  return words;
}

void WordPiece::add_pieces(const std::u32string& word, std::vector<int64_t>& ids) const {
  const size_t before = ids.size();
  for (size_t start = 0; start < word.size();) {
    size_t length = word.size() > kLongestWord ? 0 : word.size() - start;
    for (; length > 0; --length) {
      const auto piece = ids_.find((start > 0 ? "##" : "") + utf8_of(std::u32string_view(word).substr(start, length)));
      if (piece == ids_.end()) continue;
      ids.push_back(piece->second);
      break;
    }
    if (length == 0) {
      ids.resize(before);
      return ids.push_back(id_of("[UNK]"));
    }
    start += length;
  }
}

std::vector<int64_t> WordPiece::encode(std::string_view text) const {
  std::vector<int64_t> ids;
  size_t done = 0;
  const auto add_words_before = [&](size_t end) {
    for (const std::u32string& word : words_of(text.substr(done, end - done))) add_pieces(word, ids);
  };
  for (size_t at = text.find('['); at != std::string_view::npos; at = text.find('[', at + 1)) {
    for (const std::string token : kSpecialTokens) {
      if (!text.substr(at).starts_with(token) || !ids_.contains(token)) continue;
      add_words_before(at);
      ids.push_back(id_of(token));
      done = at + token.size();
    }
  }
  add_words_before(text.size());
  return ids;
}

}  // namespace vitreo
