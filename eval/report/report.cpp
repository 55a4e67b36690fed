// Fills assets/report.html. The template inserts values as they are, so all text is escaped here.
#include <regex>

#include "core/error.h"
#include "data/annotations/names.h"
#include "eval/report/answers_section.h"
#include "eval/report/charts.h"
#include "eval/report/evaluation.h"
#include "eval/report/page.h"

namespace vitreo {
namespace {

using Phases = std::vector<std::string>;

constexpr size_t kVideosWithCurves = 6;

struct Figure {
  const char* title;
  const char* pointer;
  int decimals;
};
constexpr std::array<Figure, 23> kFigures = {
    {{"Phase mean F1", "/phase/mean_f1", 3},
     {"Phase accuracy", "/phase/accuracy", 3},
     {"Edit score", "/phase/edit", 3},
     {"F1 at 50% overlap", "/phase/f1_at_50", 3},
     {"Jaw closure MAE", "/jaw_closure/mae", 3},
     {"Distance MAE (0 to 1)", "/distance/mae", 3},
     {"Distance MAE (µm)", "/distance/mae_um", 0},
     {"Distance MAE within 1 mm (µm)", "/distance/mae_um_within_1mm", 0},
     {"… where the scan shows tip and surface", "/distance/mae_um_in_scan", 1},
     {"… where it does not", "/distance/mae_um_out_of_scan", 0},
     {"Distance Pearson", "/distance/pearson", 3},
     {"Distances within their 90% interval", "/distance/coverage_90", 3},
     {"Tip error (px)", "/tip/error_px", 1},
     {"Grasps found within 1 s", "/grasp/recall", 2},
     {"… and how far off (s)", "/grasp/offset_s", 2},
     {"Predicted grasps that are true", "/grasp/precision", 2},
     {"Releases found within 1 s", "/release/recall", 2},
     {"… and how far off (s)", "/release/offset_s", 2},
     {"Frames taken for surgery", "/presence/in_domain_recall", 3},
     {"Instrument seen where there is one", "/presence/instrument_recall", 3},
     {"… and not seen where there is none", "/presence/instrument_specificity", 3},
     {"Forceps seen where there are any", "/presence/forceps_recall", 3},
     {"… and not seen where there are none", "/presence/forceps_specificity", 3}}};

std::string title_of(Method method) {
  static const std::map<Method, std::string> kTitles = {{Method::microscope, "Microscope"},
                                                        {Method::microscope_oct, "Microscope + iOCT"},
                                                        {Method::oct, "iOCT"},
                                                        {Method::online, "Microscope, online"},
                                                        {Method::zero_shot, "Zero-shot"},
                                                        {Method::time_only, "Time only"},
                                                        {Method::constant, "Constant"}};
  return kTitles.at(method);
}

bool is_drawn(Method method) { return method == Method::microscope || method == Method::microscope_oct; }

Page height_rows(const Evaluation& evaluation, const Json& metrics) {
  Page rows = Page::array();
  for (const auto& [method, tallies] : evaluation.tallies) {
    if (is_baseline(method)) continue;
    size_t row = 0;
    for (const Json& bin : metrics.value(Json::json_pointer(place_of(method) + "/distance/by_height"), Json::array())) {
      rows[row]["title"] =
          fmt::format("{:.0f} {}", bin.value("from_um", 0.0),
                      bin["to_um"].is_null() ? "and more" : fmt::format("to {:.0f}", bin.value("to_um", 0.0)));
      rows[row]["frames"] = bin.value("frames", 0);
      rows[row++]["cells"].push_back({{"error", fmt::format("{:.0f}", bin.value("mae_um", 0.0))},
                                      {"bias", fmt::format("{:+.0f}", bin.value("bias_um", 0.0))}});
    }
  }
  return rows;
}

Page retrieval_rows(const Json& retrieval) {
  Page rows = Page::array();
  for (const auto& [pair, figures] : retrieval.items()) {
    Page& row = rows.emplace_back(Page{{"title", std::regex_replace(phase_title(pair), std::regex("oct"), "iOCT")}});
    for (const auto& [name, value] : figures.items())
      row[name] = value.is_number_float() ? fmt::format("{:.2f}", value.get<double>()) : value.dump();
  }
  return rows;
}

Page score_rows(const Evaluation& evaluation, const Json& metrics) {
  Page rows = Page::array();
  for (const Figure& figure : kFigures) {
    Page cells = Page::array();
    bool scored = false;
    for (const auto& [method, tallies] : evaluation.tallies) {
      const Json::json_pointer place(place_of(method) + figure.pointer);
      const auto spell = [&](const Json& value) {
        return fmt::format("{:.{}f}", value.get<double>(), figure.decimals);
      };
      const Json value = metrics.value(place, Json());
      const Json interval = metrics["intervals_95"].value(place, Json());
      scored |= value.is_number();
      cells.push_back(
          {{"value", value.is_number() ? spell(value) : "–"},
           {"interval",
            interval.is_array() && value.is_number() ? spell(interval[0]) + " to " + spell(interval[1]) : ""}});
    }
    if (scored) rows.push_back({{"title", figure.title}, {"cells", cells}});
  }
  return rows;
}

Page confusion_rows(const PhaseTally& tally, const Phases& phases) {
  Page rows = Page::array();
  for (const std::string& truth : phases) {
    double total = 0;
    for (const auto& [labels, frames] : tally.confusion) total += labels.first == compared_as(truth) ? frames : 0;
    if (total == 0) continue;
    Page cells = Page::array();
    for (const std::string& predicted : phases) {
      const auto count = tally.confusion.find({compared_as(truth), compared_as(predicted)});
      const double share = count == tally.confusion.end() ? 0 : count->second / total;
      cells.push_back({{"percent", fmt::format("{:.1f}", 100 * share)}, {"share", share}});
    }
    rows.push_back({{"phase", phase_title(truth)}, {"frames", std::llround(total)}, {"cells", cells}});
  }
  return rows;
}

/// Predictions are drawn only where there is a true value to hold them against.
std::string curves_of(const Evaluation::Video& video, const char* column, const std::vector<double>& ticks) {
  const std::vector<double> truth = video.truth.labels.numbers(column);
  std::vector<Curve> curves = {{"truth", truth}};
  for (const auto& [method, table] : video.predictions) {
    if (!is_drawn(method)) continue;
    Curve& curve = curves.emplace_back(Curve{name_of(method), table.numbers(column)});
    for (size_t i = 0; i < truth.size(); ++i) curve.values[i] = std::isnan(truth[i]) ? kMissing : curve.values[i];
  }
  return curves_svg(curves, ticks, static_cast<double>(truth.size()) / video.truth.fps);
}

Page sample_of(const Evaluation& evaluation, const SampleFrame& sample) {
  const Evaluation::Video& video = evaluation.videos.at(sample.video);
  const auto row = [&](const std::string& who, const LabelTable& table) {
    const auto number = [&](const char* column, int decimals) {
      const bool exists =
          !std::isnan(video.truth.labels.number(column, sample.frame) + table.number(column, sample.frame));
      return exists ? fmt::format("{:.{}f}", table.number(column, sample.frame), decimals) : "–";
    };
    return Page{{"who", who},
                {"phase", phase_title(std::string(table.text("phase", sample.frame)))},
                {"jaw", number("jaw_closure", 2)},
                {"distance", number("distance_um", 0)}};
  };
  Page page = {{"place", escape_html(fmt::format("{} at {:.1f} s", video.truth.id,
                                                 static_cast<double>(sample.frame) / video.truth.fps))},
               {"rows", Page::array({row("Truth", video.truth.labels)})}};
  for (const std::string& jpeg : sample.jpegs) page["images"].push_back(data_url(jpeg));
  for (const auto& [method, table] : video.predictions) {
    if (is_drawn(method)) page["rows"].push_back(row(title_of(method), table));
  }
  return page;
}

Page source_of(const Evaluation& evaluation, const Json& metrics, const Phases& phases) {
  Page page = {{"name", escape_html(evaluation.source)},
               {"simulated", evaluation.simulated},
               {"operations", metrics["data"]["operations"].get<size_t>()},
               {"frames", evaluation.frames},
               {"scores", score_rows(evaluation, metrics)},
               {"heights", height_rows(evaluation, metrics)},
               {"retrieval", retrieval_rows(metrics.value("retrieval", Json::object()))},
               {"map", map_svg(latent_map(evaluation.latent), phases)},
               {"confusion", confusion_rows(total_of(evaluation.tallies.at(Method::microscope)).phase, phases)}};
  for (const char* list : {"timelines", "curves", "samples"}) page[list] = Page::array();
  page["answers"] =
      metrics.contains("answers") ? answers_section(evaluation.examination, metrics["answers"]) : Page(false);
  for (const auto& [method, tallies] : evaluation.tallies)
    page["methods"].push_back({{"title", title_of(method)}, {"baseline", is_baseline(method)}});
  for (const Evaluation::Video& video : evaluation.videos) {
    const auto has = [&](const char* column) {
      return std::ranges::any_of(video.truth.labels.numbers(column), [](double value) { return !std::isnan(value); });
    };
    Page bars = Page::array({{{"who", "Truth"}, {"svg", timeline_svg(video.truth.labels.texts("phase"), phases)}}});
    for (const Method method : {Method::microscope, Method::zero_shot, Method::time_only}) {
      bars.push_back(
          {{"who", title_of(method)}, {"svg", timeline_svg(video.predictions.at(method).texts("phase"), phases)}});
    }
    page["timelines"].push_back({{"id", escape_html(video.truth.id)}, {"bars", bars}});
    if (page["curves"].size() == kVideosWithCurves || !has("distance_um")) continue;
    page["curves"].push_back({{"id", escape_html(video.truth.id)},
                              {"jaw", curves_of(video, "jaw_closure", kShareTicks)},
                              {"distance", curves_of(video, "distance_um", kDistanceTicksUm)}});
  }
  for (const SampleFrame& sample : evaluation.samples) page["samples"].push_back(sample_of(evaluation, sample));
  return page;
}

}  // namespace

Json write_results(const fs::path& folder, const std::vector<Evaluation>& sources, const Phases& phases,
                   const Json& facts) {
  Json metrics = Json::object();
  Page page = {{"facts", Page::array()}, {"phases", phase_legend(phases)}, {"real_notice", kRealVideoNotice}};
  for (const auto& [name, value] : facts.items())
    page["facts"].push_back({{"name", escape_html(name)}, {"value", escape_html(value.get<std::string>())}});
  for (const Evaluation& evaluation : sources) {
    const Json& block = (sources.size() == 1 ? metrics : metrics["sources"][evaluation.source]) = evaluation.metrics();
    page["sources"].push_back(source_of(evaluation, block, phases));
    for (const std::string& note : evaluation.notes)
      page["facts"].push_back({{"name", escape_html(evaluation.source)}, {"value", escape_html(note)}});
  }
  write_json(folder / "metrics.json", metrics);
  write_page(folder / "report.html", "Vitreo report", "report.html", page);
  return metrics;
}

}  // namespace vitreo
