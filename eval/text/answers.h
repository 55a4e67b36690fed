#pragma once

#include "data/remote/chat.h"
#include "eval/text/overlap.h"

namespace vitreo {

/// A row of the files that `score-text` reads.
struct Answer {
  std::string answer;
  std::vector<std::string> references;
  std::string tag;
  std::string question;
  std::string kind;
  bool exact = false;  ///< Any answer but a reference is wrong.

  /// Whether its words are those of a reference.
  bool is_right() const;
};

std::vector<Answer> read_answers(const fs::path& path);
void to_json(Json& row, const Answer& answer);

/// What scoring may draw on besides the text.
struct TextScoring {
  fs::path wordnet;  ///< If empty, the usual folder; if that is missing too, METEOR is null.
  Endpoint judge;
};

class TextScorer {
 public:
  /// The judge's replies are kept in `cache`.
  TextScorer(const TextScoring& options, const fs::path& cache);

  /// Every score, overall and under `by_tag`; exact answers also under `by_kind`.
  Json score(const std::vector<Answer>& answers);

 private:
  std::vector<Json> judge(const std::vector<Answer>& answers);

  std::optional<WordNet> wordnet_;
  std::optional<Chat> chat_;
  size_t at_once_;
};

}  // namespace vitreo
