#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vitreo {

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);

/// A name as people read it: spaces for its underscores.
std::string with_spaces(std::string_view name);

/// The words of `text`, with one space between them.
std::string single_spaced(std::string_view text);

/// Without the bytes that are not UTF-8.
std::string valid_text(const std::string& bytes);

/// The trimmed, non-empty pieces between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// Every line, blank ones too, whether it ends in LF, CRLF or CR.
std::vector<std::string_view> lines_of(std::string_view text);

bool is_whole_number(std::string_view text);

/// The finite number that the whole of `text` spells, in any locale.
std::optional<double> parse_number(std::string_view text);

/// The candidate with the smallest edit distance to `word`.
std::string nearest(std::string_view word, std::span<const std::string> candidates);

/// Levenshtein distance between two sequences.
template <class Sequence>
size_t edit_distance(const Sequence& a, const Sequence& b) {
  std::vector<size_t> row(b.size() + 1);
  for (size_t j = 0; j < row.size(); ++j) row[j] = j;
  for (size_t i = 0; i < a.size(); ++i) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + (a[i] == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min(replaced, std::min(row[j], row[j + 1]) + 1);
    }
  }
  return row.back();
}

/// "0:07.4", or "1:02:07.4" from an hour on.
std::string spell_time(double seconds);

/// "45 s", "3 min 20 s" or "2 h 05 min".
std::string spell_duration(double seconds);

}  // namespace vitreo
