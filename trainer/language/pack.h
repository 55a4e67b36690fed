#pragma once

#include <span>

#include "trainer/language/language_model.h"

namespace vitreo {

/// Dialogues end to end in one sequence, in which each exchange sees only itself and the start of its own dialogue.
class Pack {
 public:
  Pack(const Transformer& transformer, std::span<const Dialogue> dialogues);

  /// Adds tokens to an exchange. Exchanges are counted through all the dialogues.
  void extend(size_t exchange, const Ids& ids);

  /// What has been added since the last call.
  Transformer::Input take();

  /// The place of an exchange's last token among those that the next `take` gives.
  int64_t last_row(size_t exchange) const { return tips_.at(exchange).last - taken_; }

  size_t exchanges() const { return tips_.size(); }

 private:
  /// Where a strand of tokens ends.
  struct Tip {
    int64_t dialogue, strand;
    int64_t position = 0;
    int64_t last = 0;
  };

  void add_text(Tip& tip, const Ids& ids);
  void add_video(Tip& tip, const Tensor& video, TextPositions text_positions);
  void place(Tip& tip, int64_t time, int64_t row, int64_t column);
  void embed_waiting();

  const Transformer* transformer_;
  std::vector<Tip> tips_;
  std::vector<int64_t> dialogues_, strands_;
  int64_t taken_ = 0;
  Ids waiting_;
  std::vector<Tensor> embeddings_;
  std::vector<int64_t> positions_;
};

/// Cuts the dialogues into runs of at most `tokens`. A dialogue stays whole.
std::vector<std::span<const Dialogue>> runs_of(std::span<const Dialogue> dialogues, int64_t tokens);

}  // namespace vitreo
