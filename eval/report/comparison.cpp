#include "eval/report/comparison.h"

#include <cmath>
#include <numeric>

#include "core/error.h"
#include "data/csv.h"
#include "eval/report/charts.h"
#include "eval/report/page.h"

namespace vitreo {
namespace {

using Result = Comparison::Result;
using Names = std::vector<std::string>;

struct ComparedMetric {
  const char* column;
  const char* title;
  bool with_scans;
  const char* pointer;
  int decimals;
  bool higher_is_better;
};
constexpr std::array<ComparedMetric, 11> kComparedMetrics = {
    {{"phase_mean_f1", "Phase mean F1", false, "/phase/mean_f1", 3, true},
     {"phase_edit", "Edit score", false, "/phase/edit", 3, true},
     {"jaw_mae", "Jaw closure MAE", false, "/jaw_closure/mae", 3, false},
     {"distance_mae_um_within_1mm", "Distance MAE within 1 mm (µm), microscope", false, "/distance/mae_um_within_1mm",
      0, false},
     {"distance_pearson", "Distance Pearson, microscope", false, "/distance/pearson", 3, true},
     {"oct_distance_mae_um_within_1mm", "Distance MAE within 1 mm (µm), with iOCT", true, "/distance/mae_um_within_1mm",
      0, false},
     {"answer_accuracy", "Exact-answer accuracy, clip given", false, "/answers/given_clip/exact_accuracy", 3, true},
     {"answer_accuracy_found", "Exact-answer accuracy, clip found", false, "/answers/found_clip/exact_accuracy", 3,
      true},
     {"answer_bleu_4", "BLEU-4, clip given", false, "/answers/given_clip/bleu_4", 3, true},
     {"answer_rouge_l", "ROUGE-L, clip given", false, "/answers/given_clip/rouge_l", 3, true},
     {"answer_cider", "CIDEr-D, clip given", false, "/answers/given_clip/cider", 2, true}}};

double value_of(const Result& result, const ComparedMetric& figure) {
  const Method method =
      figure.with_scans && result.method == Method::microscope ? Method::microscope_oct : result.method;
  const std::string place = std::string_view(figure.pointer).starts_with("/answers") ? "" : place_of(method);
  const Json value = result.metrics.value(Json::json_pointer(place + figure.pointer), Json());
  return value.is_number() && uses_scans(method) == figure.with_scans ? value.get<double>() : kMissing;
}

Names in_order(const Comparison& comparison, std::string Result::* name) {
  Names names;
  for (const Result& result : comparison.results) {
    if (!std::ranges::contains(names, result.*name)) names.push_back(result.*name);
  }
  return names;
}

struct Cell {
  std::vector<double> values;

  double mean() const {
    return values.empty() ? kMissing : std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  }
};

/// By variant and domain.
using Matrix = std::map<std::pair<std::string, std::string>, Cell>;

Matrix matrix_of(const Comparison& comparison, const ComparedMetric& figure) {
  Matrix matrix;
  for (const Result& result : comparison.results) {
    Cell& cell = matrix[{result.variant, result.domain}];
    if (const double value = value_of(result, figure); !std::isnan(value)) cell.values.push_back(value);
  }
  return matrix;
}

std::string csv_number(double value) { return std::isnan(value) ? "" : fmt::format("{:.6g}", value); }

std::string results_csv(const Comparison& comparison) {
  std::string csv = "variant,seed,test_domain,simulated,seconds";
  for (const ComparedMetric& figure : kComparedMetrics) csv += std::string(",") + figure.column;
  for (const Result& result : comparison.results) {
    csv += fmt::format("\n{},{},{},{},{:.0f}", csv_cell(result.variant), result.seed, csv_cell(result.domain),
                       result.metrics.at("data").at("simulated").dump(), result.seconds);
    for (const ComparedMetric& figure : kComparedMetrics) csv += ',' + csv_number(value_of(result, figure));
  }
  return csv + '\n';
}

/// Shaded from the worst mean of each test domain to its best.
Page matrix_rows(const Matrix& matrix, const ComparedMetric& figure, const Names& variants, const Names& domains) {
  Page rows = Page::array();
  for (const std::string& variant : variants) {
    Page cells = Page::array();
    for (const std::string& domain : domains) {
      double low = kMissing;
      double high = kMissing;
      for (const std::string& other : variants) {
        low = std::fmin(low, matrix.at({other, domain}).mean());
        high = std::fmax(high, matrix.at({other, domain}).mean());
      }
      const Cell& cell = matrix.at({variant, domain});
      const double share = (figure.higher_is_better ? cell.mean() - low : high - cell.mean()) / (high - low);
      const double margin = mean_margin_95(cell.values);
      cells.push_back({{"mean", cell.values.empty() ? "–" : fmt::format("{:.{}f}", cell.mean(), figure.decimals)},
                       {"margin", std::isnan(margin) ? "" : fmt::format("± {:.{}f}", margin, figure.decimals)},
                       {"shade", std::isnan(share) ? 0 : 0.6 * share * share}});
    }
    rows.push_back({{"variant", escape_html(variant)}, {"cells", cells}});
  }
  return rows;
}

}  // namespace

double mean_margin_95(const std::vector<double>& values) {
  if (values.size() < 2) return kMissing;
  constexpr std::array kSmallSamples = {12.706, 4.303, 3.182, 2.776, 2.571};
  const auto freedom = static_cast<double>(values.size() - 1);
  // Beyond the table, the Cornish-Fisher expansion is within 0.003.
  const double t = values.size() - 2 < kSmallSamples.size()
                       ? kSmallSamples.at(values.size() - 2)
                       : 1.96 + (2.372 + (2.823 + 2.556 / freedom) / freedom) / freedom;
  const double mean = Cell{values}.mean();
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return t * std::sqrt(squares / freedom / (freedom + 1));
}

void write_comparison(const fs::path& folder, const Comparison& comparison) {
  const Names variants = in_order(comparison, &Result::variant);
  const Names domains = in_order(comparison, &Result::domain);
  Page page = {{"seeds", comparison.results.size() / variants.size() / domains.size()}, {"figures", Page::array()}};
  for (const std::string& domain : domains) {
    const Json& data = std::ranges::find(comparison.results, domain, &Result::domain)->metrics.at("data");
    page["domains"].push_back({{"name", phase_title(domain)},
                               {"operations", data.at("operations").get<size_t>()},
                               {"simulated", data.at("simulated") == true}});
  }
  std::string summary = "figure,variant,test_domain,seeds,mean,low_95,high_95\n";
  for (const ComparedMetric& figure : kComparedMetrics) {
    const Matrix matrix = matrix_of(comparison, figure);
    const size_t before = summary.size();
    for (const auto& [place, cell] : matrix) {
      if (cell.values.empty()) continue;
      const double margin = mean_margin_95(cell.values);
      summary += fmt::format("{},{},{},{},{},{},{}\n", figure.column, csv_cell(place.first), csv_cell(place.second),
                             cell.values.size(), csv_number(cell.mean()), csv_number(cell.mean() - margin),
                             csv_number(cell.mean() + margin));
    }
    if (summary.size() > before)
      page["figures"].push_back({{"title", figure.title}, {"rows", matrix_rows(matrix, figure, variants, domains)}});
  }
  write_file(folder / "results.csv", results_csv(comparison));
  write_file(folder / "summary.csv", summary);
  write_page(folder / "report.html", "Vitreo sweep: " + comparison.title, "comparison.html", page);
}

}  // namespace vitreo
