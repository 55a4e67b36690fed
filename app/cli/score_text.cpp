#include <fmt/format.h>

#include "app/cli/command.h"

namespace vitreo::cli {
namespace {

void print_scores(const std::string& title, const Json& scores) {
  fmt::println("{}", title);
  for (const auto& [prefix, part] :
       {std::pair("", scores), std::pair("judge.", scores.value("judge", Json::object()))}) {
    for (const auto& [name, value] : part.items()) {
      if (value.is_number()) fmt::println("  {:20} {:.6g}", prefix + name, value.get<double>());
    }
  }
}

}  // namespace

void add_score_text(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("score-text", "Score answers against their references");
  const CLI::Option* file =
      command.add_option("PREDICTIONS", R"(A JSON list of {"answer", "answer_gt", "tag"})")->required();
  const CLI::Option* json = command.add_flag("--json", "Print JSON");
  const auto options = std::make_shared<TextScoring>();
  add_text_scoring_options(command, *options);
  command.footer("Example:\n  vitreo score-text runs/vidlm/predictions/answers_given_clip.json --json");
  command.callback([=] {
    const fs::path path = file->as<std::string>();
    const std::vector<Answer> answers = read_answers(path);
    const Json scores = TextScorer(*options, notes_folder(path) / "replies").score(answers);
    if (json->count() > 0) return fmt::println("{}", scores.dump(2));
    print_scores("All answers", scores);
    for (const auto& [tag, part] : scores["by_tag"].items()) print_scores(tag, part);
  });
}

}  // namespace vitreo::cli
