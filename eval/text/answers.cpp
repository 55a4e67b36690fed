#include "eval/text/answers.h"

#include "core/error.h"
#include "core/log.h"
#include "core/parallel/threads.h"

namespace vitreo {
namespace {

constexpr size_t kLongestAnswerBytes = 50'000;
constexpr std::array kAspects = {"correctness", "detail", "context", "temporal"};

using Group = std::vector<size_t>;

Answer answer_in(const Json& row) {
  const Json& truth = row.at("answer_gt");
  const auto text = [&](const char* key) {
    return row.value(key, Json()).is_null() ? "" : row[key].get<std::string>();
  };
  Answer answer{row.at("answer"), truth.is_array() ? truth : Json::array({truth}),
                text("tag"),      text("question"),
                text("kind"),     row.value("exact", false)};
  if (answer.references.empty()) throw InputError("answer_gt is an empty list");
  for (const std::string& reference : answer.references) {
    if (std::max(reference.size(), answer.answer.size()) > kLongestAnswerBytes)
      throw InputError("has a text of more than {} bytes", kLongestAnswerBytes);
  }
  return answer;
}

/// `commonest_accuracy` is the best that can be had by giving one answer to all questions of a kind.
Json exact_scores(const std::vector<Answer>& answers, const Group& group) {
  std::map<std::string, std::map<Words, size_t>> by_kind;
  size_t asked = 0;
  double right = 0;
  for (const size_t i : group) {
    if (!answers[i].exact) continue;
    ++asked;
    right += answers[i].is_right() ? 1 : 0;
    ++by_kind[answers[i].kind][words_in(answers[i].references[0])];
  }
  if (asked == 0) return Json::object();
  size_t guessed = 0;
  for (const auto& [kind, counts] : by_kind)
    guessed += std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->second;
  return {{"exact_questions", asked},
          {"exact_accuracy", right / static_cast<double>(asked)},
          {"commonest_accuracy", static_cast<double>(guessed) / static_cast<double>(asked)}};
}

Json mean_verdict(const std::vector<Json>& verdicts, const Group& group) {
  const auto failed = std::ranges::count_if(group, [&](size_t i) { return verdicts[i].is_null(); });
  Json means;
  for (const char* aspect : kAspects) {
    double sum = 0;
    for (const size_t i : group) sum += verdicts[i].is_null() ? 0 : verdicts[i][aspect].get<double>();
    means[aspect] = failed < std::ssize(group) ? Json(sum / static_cast<double>(std::ssize(group) - failed)) : Json();
  }
  means["failed"] = failed;
  return means;
}

}  // namespace

bool Answer::is_right() const { return std::ranges::contains(references, words_in(answer), words_in); }

std::vector<Answer> read_answers(const fs::path& path) {
  const Json rows = read_json(path);
  if (!rows.is_array() || rows.empty())
    throw InputError(R"({}: must be a list of {{"answer", "answer_gt", "tag"}})", path);
  std::vector<Answer> answers;
  try {
    for (const Json& row : rows) answers.push_back(answer_in(row));
  } catch (const InputError& error) {
    throw InputError("{}: row {}: {}", path, answers.size() + 1, error.what());
  } catch (const Json::exception& error) {
    throw InputError("{}: row {} needs the texts answer and answer_gt: {}", path, answers.size() + 1, error.what());
  }
  return answers;
}

void to_json(Json& row, const Answer& answer) {
  row = {{"question", answer.question},
         {"answer", answer.answer},
         {"answer_gt", answer.references.size() == 1 ? Json(answer.references[0]) : Json(answer.references)},
         {"tag", answer.tag},
         {"kind", answer.kind},
         {"exact", answer.exact}};
}

TextScorer::TextScorer(const TextScoring& options, const fs::path& cache) : at_once_(options.judge.at_once) {
  if (!options.judge.url.empty()) chat_.emplace(options.judge, cache);
  if (!options.wordnet.empty() || fs::exists(WordNet::usual_folder())) {
    wordnet_.emplace(options.wordnet.empty() ? WordNet::usual_folder() : options.wordnet);
  } else {
    log("METEOR is left out: it needs WordNet. Install wordnet-base, or name a folder with --wordnet.");
  }
}

/// A verdict for each answer, which is null where the reply failed.
std::vector<Json> TextScorer::judge(const std::vector<Answer>& answers) {
  std::vector<Json> verdicts;
  if (!chat_) return verdicts;
  const auto is_verdict = [](const Json& reply) {
    return std::ranges::all_of(kAspects, [&](const char* aspect) {
      return reply.at(aspect).is_number() && reply[aspect] >= 1 && reply[aspect] <= 5;
    });
  };
  Progress progress("Judging", answers.size(), "answers");
  prefetch_ordered(
      0, answers.size(), at_once_ - 1,
      [&](size_t i) {
        const Answer& row = answers[i];
        return chat_->ask("judge", {{"question", row.question}, {"references", row.references}, {"answer", row.answer}},
                          is_verdict);
      },
      [&](size_t /*i*/, const std::optional<Json>& verdict) {
        verdicts.push_back(verdict.value_or(Json()));
        progress.advance();
      });
  return verdicts;
}

Json TextScorer::score(const std::vector<Answer>& answers) {
  const std::vector<Json> verdicts = judge(answers);
  const auto scores_of = [&](const Group& group) {
    std::vector<Worded> items;
    for (const size_t i : group) {
      Worded& item = items.emplace_back(Worded{words_in(answers[i].answer), {}});
      std::ranges::transform(answers[i].references, std::back_inserter(item.references), words_in);
    }
    Json scores = {{"answers", group.size()},
                   {"bleu_4", bleu_4(items)},
                   {"meteor", wordnet_ ? Json(meteor(items, *wordnet_)) : Json()},
                   {"rouge_l", rouge_l(items)},
                   {"cider", cider_d(items)}};
    scores.update(exact_scores(answers, group));
    if (chat_) scores["judge"] = mean_verdict(verdicts, group);
    return scores;
  };
  Group all;
  std::map<std::string, Group> by_tag;
  std::map<std::string, Group> by_kind;
  for (size_t i = 0; i < answers.size(); ++i) {
    all.push_back(i);
    if (!answers[i].tag.empty()) by_tag[answers[i].tag].push_back(i);
    if (answers[i].exact) by_kind[answers[i].kind].push_back(i);
  }
  Json scores = scores_of(all);
  scores["by_tag"] = Json::object();
  for (const auto& [tag, group] : by_tag) scores["by_tag"][tag] = scores_of(group);
  for (const auto& [kind, group] : by_kind) scores["by_kind"][kind] = exact_scores(answers, group);
  return scores;
}

}  // namespace vitreo
