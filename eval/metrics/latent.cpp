#include "eval/metrics/latent.h"

#include <cmath>
#include <numeric>
#include <set>

#include "core/random.h"

namespace vitreo {
namespace {

constexpr std::array kModalities = {Modality::text, Modality::microscope, Modality::oct};
constexpr std::array<size_t, 2> kRanks = {1, 10};

float dot(const Embedding& a, const Embedding& b) { return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0F); }

void add_scaled(Embedding& sum, const Embedding& term, float scale) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += scale * term[i];
}

/// Those that have both modalities; for a gallery of texts, one for each text.
std::vector<const LatentItem*> items_with(const std::vector<LatentItem>& items, Modality a, Modality b,
                                          bool distinct_texts) {
  std::vector<const LatentItem*> found;
  std::set<std::string> texts;
  for (const LatentItem& item : items) {
    if (item.embeddings.contains(a) && item.embeddings.contains(b) &&
        (texts.insert(item.text).second || !distinct_texts))
      found.push_back(&item);
  }
  return found;
}

/// That `rank` items drawn at random hold one of the matches.
double chance_of(size_t gallery, size_t matches, size_t rank) {
  double misses = 1;
  for (size_t i = 0; i < rank && misses > 0; ++i)
    misses *= static_cast<double>(gallery - matches - i) / static_cast<double>(gallery - i);
  return 1 - misses;
}

Json retrieve(const std::vector<LatentItem>& items, Modality from, Modality to) {
  const auto queries = items_with(items, from, to, from == Modality::text);
  const auto gallery = items_with(items, from, to, to == Modality::text);
  const bool by_text = from == Modality::text || to == Modality::text;
  std::map<std::string, double> sums;
  std::array<std::vector<float>, 2> distances;  // unmatched, matched
  for (const LatentItem* query : queries) {
    std::array<std::vector<float>, 2> own;
    for (const LatentItem* other : gallery)
      own.at((by_text ? other->text == query->text : other == query) ? 1 : 0)
          .push_back(1 - dot(query->embeddings.at(from), other->embeddings.at(to)));
    const float nearest = std::ranges::min(own[1]);
    const size_t ahead = std::ranges::count_if(own[0], [&](float distance) { return distance <= nearest; });
    for (const size_t rank : kRanks) {
      sums["recall_at_" + std::to_string(rank)] += ahead < rank ? 1 : 0;
      sums["chance_at_" + std::to_string(rank)] += chance_of(gallery.size(), own[1].size(), rank);
    }
    for (size_t kind = 0; kind < 2; ++kind)
      distances.at(kind).insert(distances.at(kind).end(), own.at(kind).begin(), own.at(kind).end());
  }
  if (distances[0].empty()) return {};
  const auto mean = [](const std::vector<float>& all) {
    return std::accumulate(all.begin(), all.end(), 0.0) / static_cast<double>(all.size());
  };
  Json figures = {{"queries", queries.size()},
                  {"gallery", gallery.size()},
                  {"matched_distance", mean(distances[1])},
                  {"unmatched_distance", mean(distances[0])}};
  for (const auto& [name, sum] : sums) figures[name] = sum / static_cast<double>(queries.size());
  return figures;
}

/// By power iteration.
Embedding main_direction(const std::vector<Embedding>& points) {
  Random random;
  Embedding direction(points[0].size());
  std::ranges::generate(direction, [&] { return random.normal(); });
  for (int round = 0; round < 40; ++round) {
    Embedding next(direction.size());
    for (const Embedding& point : points) add_scaled(next, point, dot(point, direction));
    std::ranges::fill(direction, 0);
    add_scaled(direction, next, 1 / std::sqrt(dot(next, next) + 1e-20F));
  }
  return direction;
}

}  // namespace

Json retrieval_metrics(const std::vector<LatentItem>& items) {
  Json metrics = Json::object();
  for (const Modality from : kModalities) {
    for (const Modality to : kModalities) {
      if (const Json figures = from == to ? Json() : retrieve(items, from, to); !figures.is_null())
        metrics[name_of(from) + "_to_" + name_of(to)] = figures;
    }
  }
  return metrics;
}

std::vector<MapPoint> latent_map(const std::vector<LatentItem>& items) {
  std::vector<MapPoint> map;
  std::vector<Embedding> points;
  for (const Modality modality : {Modality::oct, Modality::microscope, Modality::text}) {
    const auto all = items_with(items, modality, modality, false);
    if (all.empty()) continue;
    Embedding mean(all[0]->embeddings.at(modality).size());
    for (const LatentItem* item : all)
      add_scaled(mean, item->embeddings.at(modality), 1 / static_cast<float>(all.size()));
    for (const LatentItem* item : items_with(items, modality, modality, modality == Modality::text)) {
      add_scaled(points.emplace_back(item->embeddings.at(modality)), mean, -1);
      map.push_back({{}, modality, item->phase});
    }
  }
  for (size_t axis = 0; axis < 2 && !points.empty(); ++axis) {
    const Embedding direction = main_direction(points);
    for (size_t i = 0; i < points.size(); ++i) {
      map[i].place.at(axis) = dot(points[i], direction);
      add_scaled(points[i], direction, -map[i].place.at(axis));
    }
  }
  return map;
}

}  // namespace vitreo
