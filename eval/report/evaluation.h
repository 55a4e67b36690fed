#pragma once

#include <memory>
#include <set>

#include "data/sequence.h"
#include "eval/metrics/latent.h"
#include "eval/metrics/predictions.h"
#include "eval/metrics/tally.h"
#include "eval/text/examination.h"

namespace vitreo {

/// A frame to show in the report.
struct SampleFrame {
  size_t video;
  size_t frame;
  std::vector<std::string> jpegs;  ///< The microscope, then any B-scans.
};

/// How a model did on the held-out videos of one source. Sources are never pooled.
class Evaluation {
 public:
  /// Only the first few videos are drawn, so only those are kept.
  static constexpr size_t kShownVideos = 40;

  struct Video {
    Sequence truth;
    Predictions predictions;
  };

  Evaluation(std::string source, bool simulated) : source(std::move(source)), simulated(simulated) {}

  void add(const Sequence& truth, const Predictions& predictions);

  /// Takes in other videos of the same source, which another fold's model predicted. The answers then
  /// need scoring again.
  Evaluation& operator+=(const Evaluation& other);

  /// This source's part of metrics.json.
  Json metrics() const;

  std::string source;
  bool simulated;
  size_t frames = 0;
  std::map<Method, std::vector<Tally>> tallies;
  std::vector<Video> videos;
  std::vector<SampleFrame> samples;
  std::vector<LatentItem> latent;
  Examination examination;
  Json answer_scores;
  std::set<std::string> notes;  ///< Inputs that the model could not use.

 private:
  size_t count_ = 0;
};

/// Writes metrics.json and report.html, and returns the metrics. `facts` are pairs of text for the top of the page.
Json write_results(const fs::path& folder, const std::vector<Evaluation>& sources,
                   const std::vector<std::string>& phases, const Json& facts);

}  // namespace vitreo
