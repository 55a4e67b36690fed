#pragma once

#include "data/questions/instructions.h"
#include "eval/text/answers.h"

namespace vitreo {

VITREO_ENUM(Asking, whole_video, given_clip, found_clip)

/// What a run answered about some held-out videos.
struct Examination {
  struct Item {
    std::string video;
    Instruction instruction;
    Asking asking;
    std::optional<TimeSpan> seen;  ///< Nothing for the whole video.
    std::string answer;

    Answer row() const;
  };

  /// Writes answers_<asking>.json.
  void write_answers(const fs::path& folder) const;

  /// The `answers` block of metrics.json, by Asking.
  Json metrics(TextScorer& scorer) const;

  std::vector<Item> items;
};

}  // namespace vitreo
