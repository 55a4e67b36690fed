#pragma once

#include <functional>
#include <span>

#include "trainer/language/language_model.h"

// Generating a dialogue's answers, and learning them.
namespace vitreo {

/// Hears the bytes of an answer as they come.
using Listener = std::function<void(std::string_view bytes)>;

/// The likeliest token each time, for every exchange in order, up to the end of its turn or `most_tokens`. Up to
/// `tokens_at_once` of prompt are worked on together.
std::vector<Ids> generate(const LanguageModel& model, const Adapters& adapters, std::span<const Dialogue> dialogues,
                          int64_t most_tokens, int64_t tokens_at_once, const Listener& listener = {});

/// The mean cross-entropy of the answers' tokens. Unless gradients are off, it also adds theirs, a run of
/// `tokens_at_once` at a time. With `recompute`, only one layer's activations are held.
Tensor learn_answers(const Transformer& transformer, const Adapters& adapters, std::span<const Dialogue> dialogues,
                     int64_t tokens_at_once, bool recompute);

}  // namespace vitreo
