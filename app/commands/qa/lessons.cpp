#include "app/commands/qa/lessons.h"

#include "data/questions/anthology.h"
#include "data/questions/knowledge.h"

namespace vitreo {

std::vector<Lesson> lessons_about(SampleSource& source, const std::vector<size_t>& indices, Wordings wordings,
                                  uint64_t seed) {
  const bool generated =
      !indices.empty() && source.has_events() && !recorded_instructions(*source.get_sequence_info(indices[0]));
  const auto questions = simulated_questions(source, std::span(indices).first(generated ? indices.size() : 0), wordings,
                                             Key(seed).child("questions"));
  const auto instructions_of = [&](size_t i) {
    if (generated) return questions[i];
    const auto sequence = source.get_sequence_info(indices[i]);
    return recorded_instructions(*sequence).value_or(plain_descriptions(*sequence, sequence->keysteps));
  };
  std::vector<Lesson> lessons;
  lessons.reserve(indices.size());
  for (size_t i = 0; i < indices.size(); ++i) lessons.push_back({&source, indices[i], instructions_of(i)});
  return lessons;
}

}  // namespace vitreo
