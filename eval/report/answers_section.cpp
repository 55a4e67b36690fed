#include "eval/report/answers_section.h"

#include <fmt/format.h>

#include "eval/report/charts.h"

namespace vitreo {
namespace {

constexpr size_t kExamplesOfEachKind = 2;
const std::map<std::string, std::string> kTitles = {
    {"whole_video", "Whole video"}, {"given_clip", "Clip given"}, {"found_clip", "Clip found"}};
const std::vector<std::pair<std::string, std::string>> kAnswerFigures = {
    {"Answers", "/answers"},
    {"Exact-answer accuracy", "/exact_accuracy"},
    {"The same questions, with the clip given", "/exact_accuracy_if_given"},
    {"The commonest answer to each kind", "/commonest_accuracy"},
    {"Clips found with IoU ≥ 0.5", "/clips_found"},
    {"BLEU-4", "/bleu_4"},
    {"METEOR", "/meteor"},
    {"ROUGE-L", "/rouge_l"},
    {"CIDEr-D", "/cider"},
    {"Judge: correctness", "/judge/correctness"},
    {"Judge: detail", "/judge/detail"},
    {"Judge: context", "/judge/context"},
    {"Judge: temporal understanding", "/judge/temporal"},
    {"Judge: failed replies", "/judge/failed"}};

Json at(const Json& scores, const std::string& pointer) { return scores.value(Json::json_pointer(pointer), Json()); }

std::string spelt(const Json& value) {
  if (value.is_number_float()) return fmt::format("{:.3f}", value.get<double>());
  return value.is_null() ? "–" : value.dump();
}

/// `cell` gives a value and the small print under it. A row without any value is left out.
template <class Cell>
void add_row(Page& rows, const std::string& title, const Json& metrics, const Cell& cell) {
  Page cells = Page::array();
  bool any = false;
  for (const Json& scores : metrics) {
    const auto [value, note] = cell(scores);
    any |= !value.is_null();
    cells.push_back({{"value", spelt(value)}, {"note", value.is_null() ? "" : note}});
  }
  if (any) rows.push_back({{"title", escape_html(title)}, {"cells", cells}});
}

std::string spelt(const std::optional<TimeSpan>& clip) {
  return clip ? fmt::format("{} to {}", spell_time(clip->start_s), spell_time(clip->end_s)) : "all";
}

/// The first few of each kind, whether right or wrong, each from another video.
Page examples_of(const Examination& examination) {
  Page examples = Page::array();
  std::map<std::string, std::set<std::string>> videos_shown;
  for (const auto& item : examination.items) {
    const Instruction& asked = item.instruction;
    auto& shown = videos_shown[item.asking == Asking::given_clip ? asked.tag + asked.kind : name_of(item.asking)];
    if (shown.size() == kExamplesOfEachKind || !shown.insert(item.video).second) continue;
    examples.push_back({{"video", escape_html(item.video)},
                        {"clip", spelt(item.seen)},
                        {"note", item.asking == Asking::found_clip ? "found; truly " + spelt(asked.clip) : ""},
                        {"question", escape_html(asked.question)},
                        {"answer", escape_html(item.answer)},
                        {"reference", escape_html(asked.answer)},
                        {"verdict", !asked.exact            ? ""
                                    : item.row().is_right() ? "right"
                                                            : "wrong"}});
  }
  return examples;
}

}  // namespace

Page answers_section(const Examination& examination, const Json& metrics) {
  Page page = {{"columns", Page::array()}, {"rows", Page::array()}, {"examples", examples_of(examination)}};
  std::set<std::string> tags;
  std::set<std::string> kinds;
  for (const auto& item : examination.items) {
    tags.insert(item.instruction.tag);
    kinds.insert(item.instruction.kind);
  }
  for (const auto& [asking, scores] : metrics.items()) page["columns"].push_back(kTitles.at(asking));
  for (const auto& [title, pointer] : kAnswerFigures) {
    add_row(page["rows"], title, metrics, [&](const Json& scores) {
      const Json interval = at(scores, "/intervals_95" + pointer);
      return std::pair(at(scores, pointer),
                       interval.is_array() ? spelt(interval[0]) + " to " + spelt(interval[1]) : "");
    });
  }
  const auto add_parts = [&](const char* parts, const std::set<std::string>& names, const std::string& title,
                             const std::string& figure, const std::string& count) {
    for (const std::string& name : names) {
      add_row(page["rows"], fmt::format("{}: {}", title, name), metrics, [&](const Json& scores) {
        const std::string place = (Json::json_pointer() / parts / name).to_string();
        return std::pair(at(scores, place + figure), "of " + spelt(at(scores, place + count)));
      });
    }
  };
  add_parts("by_kind", kinds, "Accuracy", "/exact_accuracy", "/exact_questions");
  add_parts("by_tag", tags, "ROUGE-L", "/rouge_l", "/answers");
  return page;
}

}  // namespace vitreo
