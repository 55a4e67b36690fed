#include "eval/text/overlap.h"

#include <utf8proc.h>

#include <array>
#include <cmath>
#include <unordered_map>

#include "eval/text/stemmer.h"

namespace vitreo {
namespace {

constexpr size_t kOrders = 4;

/// For phrases of one to four words, how often each comes.
using Counts = std::array<std::unordered_map<std::string, double>, kOrders>;

Counts phrases_in(const Words& words) {
  Counts counts;
  for (size_t first = 0; first < words.size(); ++first) {
    std::string phrase;
    for (size_t order = 0; order < kOrders && first + order < words.size(); ++order)
      ++counts.at(order)[phrase += words[first + order] + ' '];
  }
  return counts;
}

double count_of(const Counts::value_type& counts, const std::string& phrase) {
  const auto found = counts.find(phrase);
  return found == counts.end() ? 0 : found->second;
}

/// The most times that each phrase comes in any one reference.
Counts phrases_in_any(const std::vector<Words>& references) {
  Counts most;
  for (const Words& reference : references) {
    const Counts counts = phrases_in(reference);
    for (size_t order = 0; order < kOrders; ++order) {
      for (const auto& [phrase, count] : counts.at(order))
        most.at(order)[phrase] = std::max(most.at(order)[phrase], count);
    }
  }
  return most;
}

double length_of(const Words& words) { return static_cast<double>(words.size()); }

double longest_common(const Words& a, const Words& b) {
  std::vector<int> row(b.size() + 1);
  for (const std::string& word : a) {
    int diagonal = 0;
    for (size_t j = 0; j < b.size(); ++j)
      diagonal = std::exchange(row[j + 1], word == b[j] ? diagonal + 1 : std::max(row[j], row[j + 1]));
  }
  return row.back();
}

template <class Score>
double mean_over(std::span<const Worded> items, const Score& score) {
  double sum = 0;
  for (const Worded& item : items) sum += score(item);
  return sum / static_cast<double>(items.size());
}

/// Matches words as they are, then as stems, then as synonyms of stems; each time from the end.
template <class Synonyms>
double meteor_of(Words answer, Words reference, const Synonyms& synonyms_of) {
  std::map<size_t, size_t> matches;
  std::vector<bool> taken(reference.size());
  const auto match = [&](const auto& alike) {
    for (size_t i = answer.size(); i-- > 0;) {
      for (size_t j = reference.size(); !matches.contains(i) && j-- > 0;) {
        if (!taken[j] && alike(answer[i], reference[j])) taken[matches[i] = j] = true;
      }
    }
  };
  match(std::equal_to());
  for (Words* words : {&answer, &reference}) std::ranges::transform(*words, words->begin(), porter_stem);
  match(std::equal_to());
  match([&](const std::string& word, const std::string& other) { return synonyms_of(word).contains(other); });
  if (matches.empty()) return 0;

  double chunks = 0;
  for (const auto& [i, j] : matches) chunks += matches.contains(i - 1) && matches[i - 1] + 1 == j ? 0 : 1;
  const auto matched = static_cast<double>(matches.size());
  return matched / (0.9 * length_of(reference) + 0.1 * length_of(answer)) * (1 - 0.5 * std::pow(chunks / matched, 3));
}

}  // namespace

Words words_in(std::string_view text) {
  Words words(1);
  std::string joint;
  while (!text.empty()) {
    utf8proc_int32_t letter = ' ';
    const auto bytes = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &letter);
    text.remove_prefix(std::max<utf8proc_ssize_t>(bytes, 1));
    if (letter == U'’') letter = '\'';
    if (std::string_view("LMN").contains(utf8proc_category_string(letter)[0])) {
      std::array<uint8_t, 4> encoded{};
      words.back() += std::exchange(joint, "");
      words.back().append(encoded.begin(),
                          encoded.begin() + utf8proc_encode_char(utf8proc_tolower(letter), encoded.data()));
    } else if (!words.back().empty() && joint.empty() && (letter == '-' || letter == '\'' || letter == '.')) {
      joint = static_cast<char>(letter);
    } else if (!words.back().empty()) {
      joint.clear();
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

double bleu_4(std::span<const Worded> items) {
  std::array<double, kOrders> right{};
  std::array<double, kOrders> tried{};
  double nearest_lengths = 0;
  for (const Worded& item : items) {
    const Counts allowed = phrases_in_any(item.references);
    const Counts said = phrases_in(item.answer);
    for (size_t order = 0; order < kOrders; ++order) {
      for (const auto& [phrase, count] : said.at(order)) {
        right.at(order) += std::min(count, count_of(allowed.at(order), phrase));
        tried.at(order) += count;
      }
    }
    nearest_lengths += length_of(*std::ranges::min_element(item.references, {}, [&](const Words& reference) {
      return std::pair(std::abs(length_of(reference) - length_of(item.answer)), reference.size());
    }));
  }
  // The reference's guards against dividing by zero show in its results.
  const auto ratio = [](double above, double below) { return (above + 1e-15) / (below + 1e-9); };
  double product = 1;
  for (size_t order = 0; order < kOrders; ++order) product *= ratio(right.at(order), tried.at(order));
  return std::pow(product, 1.0 / kOrders) * std::exp(std::min(1 - 1 / ratio(tried[0], nearest_lengths), 0.0));
}

double rouge_l(std::span<const Worded> items) {
  constexpr double kRecallWeight = 1.2 * 1.2;
  return mean_over(items, [](const Worded& item) {
    double precision = 0;
    double recall = 0;
    for (const Words& reference : item.references) {
      const double common = longest_common(item.answer, reference);
      precision = std::fmax(precision, common / length_of(item.answer));
      recall = std::fmax(recall, common / length_of(reference));
    }
    return precision == 0 ? 0 : (1 + kRecallWeight) * precision * recall / (recall + kRecallWeight * precision);
  });
}

double cider_d(std::span<const Worded> items) {
  constexpr double kLengthSpread = 6;
  Counts::value_type items_with;
  for (const Worded& item : items) {
    for (const auto& phrases : phrases_in_any(item.references)) {
      for (const auto& [phrase, count] : phrases) ++items_with[phrase];
    }
  }
  const auto weighed = [&](const Words& words) {
    std::pair<Counts, std::array<double, kOrders>> vector = {phrases_in(words), {}};
    for (size_t order = 0; order < kOrders; ++order) {
      for (auto& [phrase, weight] : vector.first.at(order)) {
        weight *= std::log(static_cast<double>(items.size()) / std::max(count_of(items_with, phrase), 1.0));
        vector.second.at(order) += weight * weight;
      }
    }
    return vector;
  };
  return mean_over(items, [&](const Worded& item) {
    const auto [said, said_squares] = weighed(item.answer);
    double sum = 0;
    for (const Words& reference : item.references) {
      const auto [wanted, wanted_squares] = weighed(reference);
      // Lengths are counted in pairs of words.
      const double longer = std::max(length_of(item.answer), 1.0) - std::max(length_of(reference), 1.0);
      for (size_t order = 0; order < kOrders; ++order) {
        double shared = 0;
        for (const auto& [phrase, weight] : wanted.at(order))
          shared += std::min(count_of(said.at(order), phrase), weight) * weight;
        if (shared > 0) {
          sum += shared / std::sqrt(said_squares.at(order) * wanted_squares.at(order)) *
                 std::exp(-0.5 * std::pow(longer / kLengthSpread, 2));
        }
      }
    }
    return 10 * sum / static_cast<double>(kOrders * item.references.size());
  });
}

double meteor(std::span<const Worded> items, const WordNet& wordnet) {
  std::unordered_map<std::string, std::set<std::string>> known;
  const auto synonyms_of = [&](const std::string& word) -> const std::set<std::string>& {
    const auto [place, is_new] = known.try_emplace(word);
    if (is_new) place->second = wordnet.synonyms(word);
    return place->second;
  };
  return mean_over(items, [&](const Worded& item) {
    double best = 0;
    for (const Words& reference : item.references)
      best = std::max(best, meteor_of(item.answer, reference, synonyms_of));
    return best;
  });
}

}  // namespace vitreo
