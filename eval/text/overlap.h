#pragma once

#include <span>

#include "eval/text/wordnet.h"

// Scores for how well answers' words agree with their references'.
namespace vitreo {

using Words = std::vector<std::string>;

/// In lower case, without punctuation. A hyphen, apostrophe or point inside a word stays.
Words words_in(std::string_view text);

struct Worded {
  Words answer;
  std::vector<Words> references;
};

/// These three as pycocoevalcap has them. BLEU pools the answers' counts, and CIDEr-D weighs each phrase by its rarity
/// among these references, so neither is a mean over independent answers.
double bleu_4(std::span<const Worded> items);
double rouge_l(std::span<const Worded> items);
double cider_d(std::span<const Worded> items);

/// The mean of NLTK's METEOR.
double meteor(std::span<const Worded> items, const WordNet& wordnet);

}  // namespace vitreo
