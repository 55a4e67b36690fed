#include "eval/metrics/tally.h"

#include "core/error.h"
#include "data/vocabulary.h"
#include "eval/metrics/bootstrap.h"

namespace vitreo {
namespace {

void check_alignment(const LabelTable& truth, const LabelTable& predicted, const std::string& name) {
  if (truth.rows() != predicted.rows()) {
    throw InputError(
        "{}: the truth has {} frames and the prediction {}; both must cover the same frames at the same rate", name,
        truth.rows(), predicted.rows());
  }
  for (const auto& [column, tolerance] : {std::pair("time_s", 0.011), std::pair("frame", 0.0)}) {
    if (!truth.has(column) || !predicted.has(column)) continue;
    const std::vector<double> real = truth.numbers(column);
    const std::vector<double> stated = predicted.numbers(column);
    for (size_t row = 0; row < real.size(); ++row) {
      if (std::abs(real[row] - stated[row]) > tolerance) {
        throw InputError("{}: row {} has {} {} in the truth but {} in the prediction", name, row + 1, column, real[row],
                         stated[row]);
      }
    }
  }
}

/// The `distance` column, from `distance_um` where the table has that.
std::vector<double> scaled_distances(const LabelTable& table) {
  if (!table.has("distance_um")) return table.numbers("distance");
  std::vector<double> values = table.numbers("distance_um");
  std::ranges::transform(values, values.begin(), scaled_distance);
  return values;
}

template <class Bin>
ErrorTally tally_errors(const std::vector<double>& truth, const std::vector<double>& predicted, const std::string& what,
                        const Bin& bin) {
  ErrorTally tally;
  if (std::ranges::all_of(predicted, [](double value) { return std::isnan(value); })) return tally;
  for (size_t row = 0; row < truth.size(); ++row) {
    if (std::isnan(truth[row])) continue;
    if (std::isnan(predicted[row])) throw InputError("{} has a true value in row {}, but no prediction", what, row + 1);
    tally.add(truth[row], predicted[row], bin(truth[row]));
  }
  return tally;
}

}  // namespace

void ErrorTally::add(double truth, double predicted, int bin) {
  const double error = std::abs(predicted - truth);
  const std::array<double, kSums> terms = {
      1, error, truth, predicted, truth * truth, predicted * predicted, truth * predicted};
  std::ranges::transform(sums_, terms, sums_.begin(), std::plus{});
  if (bin < 0) return;
  bins_.at(bin)[0] += 1;
  bins_.at(bin)[1] += error;
}

ErrorTally& ErrorTally::operator+=(const ErrorTally& other) {
  std::ranges::transform(sums_, other.sums_, sums_.begin(), std::plus{});
  for (size_t bin = 0; bin < kBins; ++bin)
    std::ranges::transform(bins_.at(bin), other.bins_.at(bin), bins_.at(bin).begin(), std::plus{});
  return *this;
}

Json ErrorTally::balanced_mae() const {
  double sum = 0;
  int used = 0;
  for (const auto& [frames, error] : bins_) {
    if (frames == 0) continue;
    sum += error / frames;
    ++used;
  }
  return used > 0 ? Json(sum / used) : Json();
}

double ErrorTally::pearson() const {
  const auto covariance = [&](Sum product, Sum a, Sum b) {
    return sums_.at(product) - sums_.at(a) * sums_.at(b) / sums_[kCount];
  };
  const double truth = covariance(kXX, kX, kX);
  const double predicted = covariance(kYY, kY, kY);
  constexpr double kRounding = 1e-10;
  if (truth <= kRounding * sums_[kXX] || predicted <= kRounding * sums_[kYY]) return 0;
  return std::clamp(covariance(kXY, kX, kY) / std::sqrt(truth * predicted), -1.0, 1.0);
}

Tally::Tally(const LabelTable& truth, const LabelTable& predicted, const std::string& name) {
  check_alignment(truth, predicted, name);
  if (predicted.has("phase")) phase = PhaseTally(truth.segments("phase"), predicted.segments("phase"));
  jaw_closure = tally_errors(truth.numbers("jaw_closure"), predicted.numbers("jaw_closure"), name + ": jaw_closure",
                             [](double closure) { return static_cast<int>(std::clamp(3 * closure, 0.0, 2.0)); });
  distance_um = tally_errors(truth.numbers("distance_um"), predicted.numbers("distance_um"), name + ": distance_um",
                             [](double um) { return um < 1000 ? static_cast<int>(std::max(um, 0.0) / 200) : -1; });
  distance = tally_errors(scaled_distances(truth), scaled_distances(predicted), name + ": distance",
                          [](double) { return -1; });
  fine = FineTally(truth, predicted);
}

Tally& Tally::operator+=(const Tally& other) {
  phase += other.phase;
  jaw_closure += other.jaw_closure;
  distance += other.distance;
  distance_um += other.distance_um;
  fine += other.fine;
  return *this;
}

Json Tally::summary() const {
  Json block = Json::object();
  if (phase.videos > 0) block["phase"] = phase.summary();
  if (!jaw_closure.empty())
    block["jaw_closure"] = {{"mae", jaw_closure.balanced_mae()}, {"pearson", jaw_closure.pearson()}};
  if (!distance.empty()) {
    Json& errors = block["distance"] = Json{{"mae", distance.mae()}};
    if (!distance_um.empty())
      errors.update({{"mae_um", distance_um.mae()}, {"mae_um_within_1mm", distance_um.balanced_mae()}});
    errors["pearson"] = distance.pearson();
  }
  fine.add_to(block);
  return block;
}

Tally total_of(std::span<const Tally> videos) {
  Tally total;
  for (const Tally& video : videos) total += video;
  return total;
}

Json bootstrap_intervals(std::span<const Tally> videos) {
  Json intervals = Json::object();
  std::map<std::pair<std::string, std::string>, std::vector<double>> samples;
  for (const std::vector<size_t>& indices : resamples(videos.size())) {
    Tally resampled;
    for (const size_t index : indices) resampled += videos[index];
    const Json summary = resampled.summary();
    for (const auto& [part, figures] : summary.items()) {
      for (const auto& [name, value] : figures.items()) {
        if (value.is_number()) samples[{part, name}].push_back(value);
      }
    }
  }
  for (const auto& [figure, values] : samples) intervals[figure.first][figure.second] = middle_95(values);
  return intervals;
}

}  // namespace vitreo
