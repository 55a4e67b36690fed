#pragma once

#include "data/questions/instructions.h"

namespace vitreo {

/// Something that the microscope's stream shows of a simulated operation, or plainly does not, and so can be asked.
struct Fact {
  std::string kind;     ///< A list of wordings in assets/narration/questions.yaml.
  std::string subject;  ///< For `happens`, the action in question.
  std::string answer;
  std::optional<TimeSpan> clip;
  std::vector<std::string> landmarks;  ///< Actions that only this clip shows, by which a question can name it.
};

/// From the labels and events, for the whole video and each keystep.
std::vector<Fact> facts_about(const Sequence& sequence);

/// assets/narration/questions.yaml
const Json& question_words();

}  // namespace vitreo
