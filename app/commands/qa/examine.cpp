#include "app/commands/qa/examine.h"

#include "app/commands/qa/lessons.h"
#include "core/log.h"

namespace vitreo {
namespace {

/// Every run is asked the same questions.
constexpr uint64_t kQuestionSeed = 0;

}  // namespace

Examination examine(const Answerer& answerer, const DatasetSubset& subset, const fs::path& folder) {
  Examination examination;
  Progress progress("Answering", subset.indices.size(), "videos");
  for (const Lesson& lesson : lessons_about(*subset.source, subset.indices, Wordings::held_out, kQuestionSeed)) {
    const auto interview = answerer.interview(*lesson.source, lesson.index);
    std::vector<Examination::Item> items;
    std::vector<Interview::Question> questions;
    for (const Instruction& instruction : lesson.instructions) {
      const auto ask = [&](Asking asking, std::optional<TimeSpan> clip) {
        items.push_back({lesson.source->id(lesson.index), instruction, asking, clip, {}});
        questions.push_back({instruction.question, clip});
      };
      ask(instruction.clip ? Asking::given_clip : Asking::whole_video, instruction.clip);
      if (instruction.tells_its_clip()) ask(Asking::found_clip, interview->find_clip(instruction.question));
    }
    const std::vector<std::string> answers = interview->answer(questions, {});
    for (size_t i = 0; i < items.size(); ++i) {
      items[i].answer = answers[i];
      examination.items.push_back(std::move(items[i]));
    }
    progress.advance();
  }
  examination.write_answers(folder);
  return examination;
}

}  // namespace vitreo
