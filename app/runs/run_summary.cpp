#include "app/runs/run_summary.h"

#include <fmt/ranges.h>

namespace vitreo {

Json facts_of(const Run& run) {
  const Recipe& recipe = run.recipe;
  std::vector<std::string> steps;
  for (const auto& [title, name, settings] :
       std::initializer_list<std::tuple<const char*, const char*, const StageSettings*>>{
           {"A", "stage_a", &recipe.stage_a}, {"B", "stage_b", &recipe.stage_b}, {"C", "stage_c", &recipe.stage_c}}) {
    const int chosen = run.training.value(Json::json_pointer(fmt::format("/{}/chosen_step", name)), settings->steps);
    steps.push_back(fmt::format("Stage {} {}{}", title, settings->steps,
                                chosen == settings->steps ? "" : fmt::format(" (validation chose step {})", chosen)));
  }
  Json facts = {{"Run", run.folder.string()},
                {"Trained on", fmt::format("{} eyes, with seed {}", run.trained_eyes.size(), run.seed)},
                {"Steps", fmt::format("{}", fmt::join(steps, ", "))},
                {"Input", fmt::format("{0}×{0} frames and {1}×{2} B-scans, {3} a second", recipe.input.image_px,
                                      recipe.input.scan_px.width, recipe.input.scan_px.height, recipe.input.fps)}};
  if (const Json refined = run.training.value("refinement", Json::object()); refined.value("boundaries", 0) > 0) {
    facts["Label refinement"] = fmt::format(
        "{} training boundaries lay {:.2f} s from the stored ones before it, and {:.2f} s after",
        refined.value("boundaries", 0), refined.value("offset_before_s", 0.0), refined.value("offset_after_s", 0.0));
  }
  if (!run.training.value("calibrated", true))
    facts["Intervals"] = "Not calibrated, for want of validation data with distances";
  if (recipe.answers_questions()) {
    const auto steps_of = [&](const char* phase) { return run.training.at("vidlm").at(phase).at("steps").dump(); };
    facts["Language model"] =
        fmt::format("{}, for {} steps on whole videos and {} on clips{}", recipe.vidlm.language_model,
                    steps_of("whole_video"), steps_of("clip"), recipe.vidlm.video ? "" : ", without video");
  }
  if (!run.notes.empty()) facts["Notes"] = fmt::format("{}", fmt::join(run.notes, " "));
  return facts;
}

std::string summarise_metrics(const Json& metrics) {
  std::string text;
  if (metrics.contains("sources")) {
    for (const Json& block : metrics["sources"]) text += summarise_metrics(block);
    return text;
  }
  const Json& data = metrics.at("data");
  text += fmt::format("{}: {} held-out {}operations\n", data["source"].get<std::string>(), data["operations"].dump(),
                      data["simulated"] == true ? "simulated " : "");
  const auto line = [&](const char* title, const char* figure, const char* baseline, int decimals) {
    if (!metrics.contains(Json::json_pointer(std::string("/microscope") + figure))) return;
    const auto value = [&](const std::string& method) {
      const Json found = metrics.value(Json::json_pointer('/' + method + figure), Json());
      return found.is_number() ? fmt::format("{:.{}f}", found.get<double>(), decimals) : "-";
    };
    text += fmt::format("  {:18} {:>6} microscope, {:>6} with iOCT, {:>6} {} baseline\n", title, value("microscope"),
                        value("microscope_oct"), value(std::string("baselines/") + baseline), baseline);
  };
  line("phase mean F1", "/phase/mean_f1", "time_only", 3);
  line("jaw closure MAE", "/jaw_closure/mae", "constant", 3);
  line("distance MAE (um)", "/distance/mae_um", "constant", 0);
  const Json answers = metrics.value("answers", Json::object());
  for (const auto& [asking, scores] : answers.items()) {
    std::vector<std::string> figures;
    for (const char* name : {"exact_accuracy", "clips_found", "rouge_l", "cider"}) {
      if (scores.contains(name)) figures.push_back(fmt::format("{:.3f} {}", scores[name].get<double>(), name));
    }
    text += fmt::format("  {:19} {}\n", asking, fmt::join(figures, ", "));
  }
  if (data["simulated"] != true) text += fmt::format("  {}\n", kRealVideoNotice);
  return text;
}

}  // namespace vitreo
