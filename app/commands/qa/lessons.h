#pragma once

#include "sim/surgery/words/questions.h"
#include "trainer/vidlm.h"

namespace vitreo {

/// The questions about some sequences: their records, if the source is a file of records; exact questions, if it is
/// simulated; and otherwise their abstracts and keysteps as descriptions.
std::vector<Lesson> lessons_about(SampleSource& source, const std::vector<size_t>& indices, Wordings wordings,
                                  uint64_t seed);

}  // namespace vitreo
