#include "eval/report/evaluation.h"

namespace vitreo {

void Evaluation::add(const Sequence& truth, const Predictions& predictions) {
  for (const auto& [method, table] : predictions) tallies[method].emplace_back(truth.labels, table, truth.id);
  if (videos.size() < kShownVideos) videos.push_back({truth, predictions});
  frames += truth.frames();
  ++count_;
}

Evaluation& Evaluation::operator+=(const Evaluation& other) {
  for (const auto& [method, each_video] : other.tallies)
    std::ranges::copy(each_video, std::back_inserter(tallies[method]));
  for (const Video& video : other.videos) {
    if (videos.size() < kShownVideos) videos.push_back(video);
  }
  latent.clear();  // each run has a space of its own
  examination.items.append_range(other.examination.items);
  notes.insert_range(other.notes);
  frames += other.frames;
  count_ += other.count_;
  return *this;
}

Json Evaluation::metrics() const {
  Json metrics = Json::object();
  Json intervals = Json::object();
  for (const auto& [method, each_video] : tallies) {
    const Json::json_pointer place(place_of(method));
    metrics[place] = total_of(each_video).summary();
    intervals[place] = bootstrap_intervals(each_video);
  }
  if (!latent.empty()) metrics["retrieval"] = retrieval_metrics(latent);
  if (!answer_scores.empty()) metrics["answers"] = answer_scores;
  metrics["data"] = {{"source", source}, {"simulated", simulated}, {"operations", count_}, {"frames", frames}};
  if (!notes.empty()) metrics["data"]["notes"] = notes;
  metrics["intervals_95"] = intervals;
  return metrics;
}

}  // namespace vitreo
