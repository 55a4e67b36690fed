#include "eval/text/examination.h"

#include <ranges>

#include "eval/metrics/bootstrap.h"

namespace vitreo {
namespace {

using Item = Examination::Item;

constexpr double kLeastOverlap = 0.5;

std::vector<Answer> rows_of(const std::vector<Item>& items, const std::string& asking) {
  std::vector<Answer> rows;
  for (const Item& item : items) {
    if (name_of(item.asking) == asking) rows.push_back(item.row());
  }
  return rows;
}

/// Adds the share of the items that `hold`, among those that `count`, and its interval over videos.
template <class Counts, class Holds>
void add_share(Json& scores, const std::string& name, const std::vector<Item>& items, Counts count, Holds hold) {
  std::map<std::string, std::array<double, 2>> by_video;
  for (const Item& item : items) {
    if (!count(item)) continue;
    by_video[item.video][0] += hold(item) ? 1 : 0;
    ++by_video[item.video][1];
  }
  if (by_video.empty()) return;
  std::vector<std::array<double, 2>> videos;
  videos.reserve(by_video.size());
  for (const auto& [video, counts] : by_video) videos.push_back(counts);
  const auto share_among = [&](const auto& indices) {
    std::array<double, 2> sums{};
    for (const size_t i : indices) sums = {sums[0] + videos[i][0], sums[1] + videos[i][1]};
    return sums[0] / sums[1];
  };
  scores[name] = share_among(std::views::iota(size_t{0}, videos.size()));
  std::vector<double> shares;
  for (const std::vector<size_t>& indices : resamples(videos.size())) shares.push_back(share_among(indices));
  if (!shares.empty()) scores["intervals_95"][name] = middle_95(shares);
}

}  // namespace

Answer Item::row() const {
  return {answer, {instruction.answer}, instruction.tag, instruction.question, instruction.kind, instruction.exact};
}

void Examination::write_answers(const fs::path& folder) const {
  fs::create_directories(folder);
  for (const std::string& asking : names_of<Asking>()) {
    if (const auto rows = rows_of(items, asking); !rows.empty())
      write_json(folder / ("answers_" + asking + ".json"), rows);
  }
}

Json Examination::metrics(TextScorer& scorer) const {
  Json metrics = Json::object();
  const auto is_right = [](const Item& item) { return item.row().is_right(); };
  for (const Asking asking : {Asking::whole_video, Asking::given_clip, Asking::found_clip}) {
    const auto rows = rows_of(items, name_of(asking));
    if (rows.empty()) continue;
    Json& scores = metrics[name_of(asking)] = scorer.score(rows);
    add_share(
        scores, "exact_accuracy", items,
        [&](const Item& item) { return item.asking == asking && item.instruction.exact; }, is_right);
    if (asking != Asking::found_clip) continue;
    add_share(
        scores, "exact_accuracy_if_given", items,
        [](const Item& item) {
          return item.asking == Asking::given_clip && item.instruction.exact && item.instruction.tells_its_clip();
        },
        is_right);
    add_share(
        scores, "clips_found", items, [&](const Item& item) { return item.asking == asking; },
        [](const Item& item) {
          return item.seen && item.instruction.clip && item.seen->overlap(*item.instruction.clip) >= kLeastOverlap;
        });
  }
  return metrics;
}

}  // namespace vitreo
