#include "data/questions/knowledge.h"

#include <fmt/ranges.h>

namespace vitreo {
namespace {

const std::map<std::string, const char*> kTagOfKind = {{"plan", kTemporalTag},
                                                       {"prerequisites", kTemporalTag},
                                                       {"causal", kPerceptionTag},
                                                       {"notice", kPerceptionTag},
                                                       {"recall", kPerceptionTag}};

std::string rewritten(Chat& chat, const char* task, const Json& material, const std::string& otherwise) {
  const auto reply = chat.ask(task, material, [](const Json& object) { return has_words(object.at("text")); });
  return reply ? std::string(trim(reply->at("text").get<std::string>())) : otherwise;
}

std::string narration_in(const Sequence& sequence, const Keystep& clip) {
  std::vector<std::string> said;
  for (const Cue& cue : sequence.narration) {
    if (clip.holds(cue)) said.push_back(cue.text);
  }
  return fmt::format("{}", fmt::join(said, " "));
}

bool is_question(const Json& item) {
  return kTagOfKind.contains(item.at("kind")) && has_words(item.at("question")) && has_words(item.at("answer"));
}

void add_questions(std::vector<Instruction>& instructions, Chat& chat, const char* task, const Json& material,
                   std::optional<TimeSpan> clip) {
  const auto reply = chat.ask(task, material, [](const Json& object) {
    return object.at("questions").is_array() && std::ranges::all_of(object["questions"], is_question);
  });
  for (const Json& item : reply ? reply->at("questions") : Json::array())
    instructions.push_back({item["question"], item["answer"], kTagOfKind.at(item["kind"]), clip, item["kind"]});
}

std::vector<Instruction> descriptions(const std::string& abstract, const std::vector<Keystep>& clips) {
  std::vector<Instruction> instructions;
  if (!abstract.empty()) instructions.push_back({kDescribeVideo, abstract, kWholeVideoTag, {}, "summary"});
  for (const Keystep& clip : clips) {
    if (!clip.text.empty())
      instructions.push_back({kDescribeClip, clip.text, kClipTag, TimeSpan{clip.start_s, clip.end_s}, "summary"});
  }
  return instructions;
}

}  // namespace

std::vector<Instruction> plain_descriptions(const Sequence& sequence, const std::vector<Keystep>& clips) {
  return descriptions(sequence.abstract, clips);
}

std::vector<Instruction> written_instructions(const Sequence& sequence, const std::vector<Keystep>& clips, Chat& chat) {
  std::vector<Keystep> enriched = clips;
  Json steps = Json::array();
  for (Keystep& clip : enriched) {
    if (clip.text.empty()) clip.text = clip.phase;
    if (std::string said = narration_in(sequence, clip); !said.empty()) {
      said = rewritten(chat, "correct", {{"abstract", sequence.abstract}, {"narration", said}}, said);
      clip.text = rewritten(chat, "enrich_keystep", {{"keystep", clip.text}, {"narration", said}}, clip.text);
    }
    steps.push_back(clip.text);
  }
  if (clips.empty()) return descriptions(sequence.abstract, {});
  const std::string abstract =
      rewritten(chat, "enrich_abstract", {{"abstract", sequence.abstract}, {"keysteps", steps}}, sequence.abstract);

  std::vector<Instruction> instructions = descriptions(abstract, enriched);
  add_questions(instructions, chat, "ask_video", {{"abstract", abstract}, {"keysteps", steps}}, std::nullopt);
  for (size_t i = 0; i < enriched.size(); ++i) {
    const Json material = {{"abstract", abstract},
                           {"previous_keystep", i > 0 ? steps[i - 1] : Json()},
                           {"keystep", steps[i]},
                           {"next_keystep", i + 1 < steps.size() ? steps[i + 1] : Json()}};
    add_questions(instructions, chat, "ask_clip", material, TimeSpan{enriched[i].start_s, enriched[i].end_s});
  }
  return instructions;
}

}  // namespace vitreo
