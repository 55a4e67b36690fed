#include "sim/surgery/words/questions.h"

#include "core/error.h"
#include "core/parallel/threads.h"
#include "sim/surgery/words/facts.h"
#include "sim/surgery/words/grammar.h"

namespace vitreo {
namespace {

constexpr size_t kHeldOutWordings = 2;

struct Candidate {
  size_t video;
  Fact fact;
  std::string landmark;  ///< Empty if the question does not name its clip.
  Key key;
  int place;
};

/// What a clip's times give away: whether it is the first, the last, or else in which third of the video it lies.
int place_of(const std::optional<TimeSpan>& clip, const Sequence& sequence) {
  if (!clip) return -1;
  if (clip->start_s == sequence.keysteps.front().start_s) return 0;
  if (clip->end_s == sequence.keysteps.back().end_s) return 4;
  return 1 + static_cast<int>(3 * (clip->start_s + clip->end_s) / 2 / length_s(sequence));
}

std::vector<Candidate> candidates_of(const Sequence& sequence, size_t video, Key key) {
  if (!sequence.streams.contains(Stream::microscope))
    throw InputError("sequence {} has no microscope stream, which the questions are about", sequence.id);
  std::vector<Candidate> candidates;
  const auto next_key = [&] { return key.child(sequence.eye_id, candidates.size()); };
  for (Fact& fact : facts_about(sequence)) {
    const int place = place_of(fact.clip, sequence);
    candidates.push_back({video, fact, "", next_key(), place});
    std::erase(fact.landmarks, fact.subject);
    if (fact.landmarks.empty() || fact.kind == "summary") continue;
    candidates.push_back({video, fact, Random(next_key().child("landmark")).pick(fact.landmarks), next_key(), place});
  }
  return candidates;
}

std::vector<bool> balanced_choice(const std::vector<Candidate>& candidates) {
  using ByAnswer = std::map<std::string, std::vector<size_t>>;
  std::map<std::tuple<std::string, std::string, std::string, int>, ByAnswer> groups;
  std::vector<bool> chosen(candidates.size());
  for (size_t i = 0; i < candidates.size(); ++i) {
    const Fact& fact = candidates[i].fact;
    chosen[i] = fact.kind == "summary";
    if (!chosen[i])
      groups[{fact.kind, fact.subject, candidates[i].landmark, candidates[i].place}][fact.answer].push_back(i);
  }
  for (auto& [group, by_answer] : groups) {
    if (by_answer.size() < 2) continue;
    std::vector<size_t> counts;
    for (const auto& [answer, members] : by_answer) counts.push_back(members.size());
    std::ranges::sort(counts, std::greater{});
    for (auto& [answer, members] : by_answer) {
      std::ranges::sort(members, {}, [&](size_t i) { return candidates[i].key.bits(); });
      members.resize(std::min(members.size(), counts[counts.size() / 2]));
      for (const size_t i : members) chosen[i] = true;
    }
  }
  return chosen;
}

const char* tag_of(const Fact& fact) {
  if (fact.kind == "summary") return fact.clip ? kClipTag : kWholeVideoTag;
  return fact.kind == "plan" || fact.kind == "prerequisites" ? kTemporalTag : kPerceptionTag;
}

Instruction worded(const Candidate& candidate, Wordings wordings) {
  const Json& words = question_words();
  const Fact& fact = candidate.fact;
  Random random(candidate.key.child("words"));
  const auto pick = [&](const Json& list) -> std::string {
    const size_t for_training = list.size() - kHeldOutWordings;
    return list.at(wordings == Wordings::training ? random.index(for_training)
                                                  : for_training + random.index(kHeldOutWordings));
  };
  const auto event = [&](const std::string& action) { return action.empty() ? "" : pick(words["events"].at(action)); };
  const char* places = !candidate.landmark.empty() ? "named" : fact.clip ? "clip" : "video";
  const std::string landmark = event(candidate.landmark);
  const std::string subject = event(fact.subject);
  const std::string when = fmt::format(fmt::runtime(pick(words[places])), fmt::arg("event", landmark));
  std::string question = capitalised(fmt::format(fmt::runtime(pick(words["questions"].at(fact.kind))),
                                                 fmt::arg("when", when), fmt::arg("subject", subject)));
  const bool summary = fact.kind == "summary";
  if (summary && !fact.clip && wordings == Wordings::training && random.chance(0.5F)) question = kDescribeVideo;
  return {question, fact.answer, tag_of(fact), fact.clip, fact.kind, !summary, !candidate.landmark.empty()};
}

}  // namespace

std::vector<std::vector<Instruction>> simulated_questions(SampleSource& source, std::span<const size_t> indices,
                                                          Wordings wordings, Key key) {
  std::vector<Candidate> candidates;
  prefetch_ordered(
      0, indices.size(), get_thread_budget(),
      [&](size_t i) { return candidates_of(*source.get_sequence_info(indices[i]), i, key); },
      [&](size_t /*i*/, std::vector<Candidate> some) { std::ranges::move(some, std::back_inserter(candidates)); });
  const std::vector<bool> chosen = balanced_choice(candidates);
  std::vector<std::vector<Instruction>> questions(indices.size());
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (chosen[i]) questions[candidates[i].video].push_back(worded(candidates[i], wordings));
  }
  return questions;
}

}  // namespace vitreo
