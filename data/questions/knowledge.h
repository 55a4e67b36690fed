#pragma once

#include "data/questions/instructions.h"
#include "data/remote/chat.h"
#include "data/sequence.h"

// Records about a real video, from the words that came with it. `clips` are those of its keysteps that are kept.
namespace vitreo {

/// The abstract and the keysteps as they are, as descriptions.
std::vector<Instruction> plain_descriptions(const Sequence& sequence, const std::vector<Keystep>& clips);

/// SurgVidLM's pipeline: a language model corrects the narration's terms, enriches the keysteps and the abstract, and
/// writes questions. Only text is sent. Where a request fails, the text goes on as it was, or the clip has no
/// questions.
std::vector<Instruction> written_instructions(const Sequence& sequence, const std::vector<Keystep>& clips, Chat& chat);

}  // namespace vitreo
