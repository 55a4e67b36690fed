#include "trainer/language/bpe.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <utf8proc.h>

#include "core/error.h"
#include "core/json_limits.h"
#include "core/out_of_memory.h"

namespace vitreo {
namespace {

using Description = BytePairs::Description;

constexpr const char* kGpt2Words = R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";
constexpr size_t kNoMerge = SIZE_MAX;

/// Vocabularies spell each printable Latin-1 byte as itself, and the others as the letters from U+0100 on.
const std::map<int32_t, char>& byte_of_letter() {
  static const auto table = [] {
    std::map<int32_t, char> bytes;
    int32_t stand_in = 256;
    for (int32_t byte = 0; byte < 256; ++byte) {
      const bool printable = (byte > ' ' && byte < 127) || (byte > 160 && byte != 173);
      bytes[printable ? byte : stand_in++] = static_cast<char>(byte);
    }
    return bytes;
  }();
  return table;
}

std::string bytes_spelt(std::string_view token) {
  std::string bytes;
  for (int32_t letter = 0; !token.empty(); bytes += byte_of_letter().at(letter))
    token.remove_prefix(utf8proc_iterate(reinterpret_cast<const uint8_t*>(token.data()), std::ssize(token), &letter));
  return bytes;
}

/// Also refuses what is not UTF-8.
std::string normalised(std::string_view text, bool composed) {
  uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &mapped,
                                 static_cast<utf8proc_option_t>(composed ? UTF8PROC_STABLE | UTF8PROC_COMPOSE : 0));
  const std::unique_ptr<uint8_t, void (*)(void*)> owner(mapped, std::free);
  if (size < 0) throw InputError("{:?} is not UTF-8 text", text);
  return {mapped, mapped + size};
}

/// Any value but null, false and "".
bool is_set(const Description& object, const char* key) {
  const Description value = object.value(key, Description());
  return !value.is_null() && value != false && value != Description("");
}

}  // namespace

/// Cuts text before and after each match of a pattern.
class BytePairs::Splitter {
 public:
  explicit Splitter(const std::string& pattern) {
    int error = 0;
    size_t place = 0;
    code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                              PCRE2_UTF | PCRE2_UCP | PCRE2_NEVER_BACKSLASH_C, &error, &place, nullptr));
    if (!code_) throw std::out_of_range("its pattern is no regular expression");
  }

  void split(std::string_view text, std::vector<std::string_view>& pieces) const {
    const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match(pcre2_match_data_create(1, nullptr),
                                                                               pcre2_match_data_free);
    const size_t* found = pcre2_get_ovector_pointer(match.get());
    size_t done = 0;
    while (pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), done,
                       PCRE2_NOTEMPTY | PCRE2_NO_UTF_CHECK, match.get(), nullptr) >= 0) {
      if (found[0] > done) pieces.push_back(text.substr(done, found[0] - done));
      pieces.push_back(text.substr(found[0], found[1] - found[0]));
      done = found[1];
    }
    if (done < text.size()) pieces.push_back(text.substr(done));
  }

 private:
  std::unique_ptr<pcre2_code, void (*)(pcre2_code*)> code_{nullptr, pcre2_code_free};
};

BytePairs::BytePairs(const fs::path& file) : file_(file) {
  const std::string text = read_text(file);
  check_json_limits(text, file, SIZE_MAX);
  try {
    const Description description = Description::parse(text);
    const Description normaliser = description.value("normalizer", Description());
    composes_ = !normaliser.is_null();
    if (composes_ && normaliser.at("type") != "NFC") throw std::out_of_range("its normaliser is not NFC");
    read_splitters(description.at("pre_tokenizer"));
    if (description.at("decoder").at("type") != "ByteLevel") throw std::out_of_range("it does not decode bytes");
    read_vocabulary(description["model"], description.at("added_tokens"));
  } catch (const std::exception& error) {
    if (is_failed_allocation(error)) throw;
    throw InputError("{}: is not a byte-level BPE tokenizer that Vitreo reads: {}", file, error.what());
  }
}

void BytePairs::read_splitters(const Description& step) {
  const auto add = [&](const std::string& pattern) { splitters_.push_back(std::make_shared<Splitter>(pattern)); };
  const std::string type = step.at("type");
  if (type == "Sequence") {
    for (const Description& inner : step.at("pretokenizers")) read_splitters(inner);
  } else if (type == "Digits") {
    add(is_set(step, "individual_digits") ? R"(\p{N})" : R"(\p{N}+)");
  } else if (type == "Split" && step.at("behavior") == "Isolated" && !is_set(step, "invert")) {
    add(step.at("pattern").at("Regex"));
  } else if (type == "ByteLevel" && !is_set(step, "add_prefix_space")) {
    if (step.value("use_regex", true)) add(kGpt2Words);
  } else {
    throw std::out_of_range("it has a step of type " + type);
  }
}

void BytePairs::read_vocabulary(const Description& model, const Description& added) {
  for (const char* key :
       {"dropout", "continuing_subword_prefix", "end_of_word_suffix", "byte_fallback", "ignore_merges"}) {
    if (is_set(model, key)) throw std::out_of_range(std::string("it sets ") + key);
  }
  const auto ids = model.at("vocab").get<std::unordered_map<std::string, int64_t>>();
  for (const Description& token : added) specials_[token.at("content")] = token.at("id");
  bytes_.resize(ids.size() +
                std::ranges::count_if(specials_, [&](const auto& token) { return !ids.contains(token.first); }));
  id_of_byte_.fill(-1);
  for (const auto& [token, id] : ids) {
    if (specials_.contains(token)) continue;
    const std::string& bytes = bytes_.at(id) = bytes_spelt(token);
    if (bytes.size() == 1) id_of_byte_.at(static_cast<uint8_t>(bytes[0])) = id;
  }
  for (const auto& [token, id] : specials_) bytes_.at(id).clear();
  size_t rank = 0;
  for (const Description& merge : model.at("merges")) {
    const std::string both = merge.is_array() ? merge.at(0).get<std::string>() + ' ' + merge.at(1).get<std::string>()
                                              : merge.get<std::string>();
    const std::string left = both.substr(0, both.find(' '));
    const std::string right = both.substr(left.size() + 1);
    merges_[ids.at(left) * size() + ids.at(right)] = {rank++, ids.at(left + right)};
  }
}

void BytePairs::add_word(Ids& ids, std::string_view word) const {
  Ids parts;
  // Some vocabularies lack a few control bytes, which the reference leaves out too.
  for (const char byte : word) {
    if (const int64_t id = id_of_byte_.at(static_cast<uint8_t>(byte)); id >= 0) parts.push_back(id);
  }
  const auto merge_at = [&](size_t i) {
    const auto found = i + 1 < parts.size() ? merges_.find(parts[i] * size() + parts[i + 1]) : merges_.end();
    return found == merges_.end() ? Merge{kNoMerge, 0} : found->second;
  };
  std::vector<Merge> merges(parts.size());
  for (size_t i = 0; i < parts.size(); ++i) merges[i] = merge_at(i);
  while (!merges.empty()) {
    const auto i = std::ranges::min_element(merges, {}, &Merge::rank) - merges.begin();
    if (merges[i].rank == kNoMerge) break;
    parts[i] = merges[i].id;
    parts.erase(parts.begin() + i + 1);
    merges.erase(merges.begin() + i + 1);
    merges[i] = merge_at(i);
    if (i > 0) merges[i - 1] = merge_at(i - 1);
  }
  ids.append_range(parts);
}

Ids BytePairs::encode(std::string_view text) const {
  if (text.empty()) return {};
  if (text.size() > kLongestTextBytes)
    throw InputError("{:?}...: is longer than {} bytes", text.substr(0, 40), kLongestTextBytes);
  const std::string clean = normalised(text, composes_);
  std::vector<std::string_view> words = {clean};
  for (const auto& splitter : splitters_) {
    for (const std::string_view piece : std::exchange(words, {})) splitter->split(piece, words);
  }
  Ids ids;
  for (const std::string_view word : words) add_word(ids, word);
  return ids;
}

int64_t BytePairs::special(const std::string& token) const {
  const auto found = specials_.find(token);
  if (found == specials_.end()) throw InputError("{}: lacks {}, so the model does not chat in ChatML", file_, token);
  return found->second;
}

std::string_view BytePairs::bytes_of(int64_t id) const { return id < size() ? bytes_.at(id) : std::string_view(); }

}  // namespace vitreo
