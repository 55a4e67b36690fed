#include "app/commands/qa/ask.h"

#include "app/runs/run.h"
#include "core/error.h"
#include "core/log.h"
#include "data/dataset/dataset.h"
#include "data/dataset/format.h"
#include "data/questions/anthology.h"
#include "trainer/vidlm.h"

namespace vitreo {
namespace {

std::optional<TimeSpan> given_clip(const std::string& text) {
  if (text.empty() || lower(text) == "all") return std::nullopt;
  const size_t dash = text.find('-');
  if (dash == std::string::npos)
    throw InputError("--clip: {:?} must be START-END, as in 12-30 or 1:05-end, or all", text);
  const std::string end = text.substr(dash + 1);
  try {
    return read_clip(Json::array({text.substr(0, dash), lower(trim(end)) == "end" ? "-1" : end}));
  } catch (const InputError& error) {
    throw InputError("--clip: {}", error.what());
  }
}

fs::path one_video(const fs::path& path) {
  if (!Dataset::is_at(path)) return path;
  const Dataset dataset(path);
  fs::path first = dataset_format::sequence_folder(path, dataset.id(0));
  if (dataset.size() > 1) throw InputError("{}: has {} videos; name one, such as {}", path, dataset.size(), first);
  return first;
}

}  // namespace

Reply ask(const AskOptions& options, const std::function<void(const Reply&)>& begin,
          const std::function<void(std::string_view)>& hear) {
  const std::string question(trim(options.question));
  if (question.empty()) throw InputError("the question is empty");
  std::optional<TimeSpan> clip = given_clip(options.clip);
  Run run = Run::read(options.run);
  if (!run.recipe.answers_questions())
    throw InputError("{}: has no language model; train vidlm-compact or vidlm-paper", options.run);
  run.adjust(options.sets, {"device", "precision", "vidlm.language_model", "vidlm.answer_tokens"});
  Anthology video({{one_video(options.video), {}, {}}}, run.sampling);
  const TimeSpan whole{0, length_s(*video.get_sequence_info(0))};
  if (clip) clip = clip->within(whole.end_s, options.video);

  const Answerer answerer(run.recipe, run.phases, run.folder);
  const auto interview = answerer.interview(video, 0);
  if (options.clip.empty()) clip = interview->find_clip(question);
  log("An answer may be wrong. Vitreo is not a medical device.");
  Reply reply{clip.value_or(whole), !clip, options.clip.empty(), {}};
  begin(reply);
  // A token may end within a character.
  std::string bytes;
  size_t heard = 0;
  reply.answer = interview->answer({{question, clip}}, [&](std::string_view token) {
    const std::string text = valid_text(bytes.append(token));
    if (hear) hear(text.substr(std::exchange(heard, text.size())));
  })[0];
  return reply;
}

}  // namespace vitreo
