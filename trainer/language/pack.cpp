#include "trainer/language/pack.h"

#include <torch/torch.h>

namespace vitreo {
namespace {

constexpr int64_t kSharedStart = -1;

}  // namespace

Pack::Pack(const Transformer& transformer, std::span<const Dialogue> dialogues) : transformer_(&transformer) {
  for (int64_t i = 0; i < std::ssize(dialogues); ++i) {
    Tip start{i, kSharedStart};
    add_text(start, dialogues[i].before_video);
    if (dialogues[i].video.defined()) add_video(start, dialogues[i].video, dialogues[i].text_positions);
    add_text(start, dialogues[i].after_video);
    for (const Dialogue::Exchange& exchange : dialogues[i].exchanges) {
      tips_.push_back({i, std::ssize(tips_), start.position});
      add_text(tips_.back(), exchange.question);
    }
  }
}

void Pack::place(Tip& tip, int64_t time, int64_t row, int64_t column) {
  positions_.insert(positions_.end(), {tip.position + time, tip.position + row, tip.position + column});
  tip.last = std::ssize(strands_);
  dialogues_.push_back(tip.dialogue);
  strands_.push_back(tip.strand);
}

void Pack::add_text(Tip& tip, const Ids& ids) {
  for (const int64_t id : ids) {
    waiting_.push_back(id);
    place(tip, 0, 0, 0);
    ++tip.position;
  }
}

void Pack::add_video(Tip& tip, const Tensor& video, TextPositions text_positions) {
  embed_waiting();
  embeddings_.push_back(video.flatten(0, 2));
  const int64_t tokens = embeddings_.back().size(0);
  const int64_t rows = video.size(1);
  const int64_t columns = video.size(2);
  // A model without M-RoPE reads only the first of the three.
  const bool gridded = transformer_->places_video();
  for (int64_t i = 0; i < tokens; ++i) place(tip, gridded ? i / (rows * columns) : i, i / columns % rows, i % columns);
  const int64_t steps = text_positions == TextPositions::after_all_axes ? video.size(0) : 0;
  tip.position += gridded ? std::max({steps, rows, columns}) : tokens;
}

void Pack::extend(size_t exchange, const Ids& ids) { add_text(tips_.at(exchange), ids); }

void Pack::embed_waiting() {
  embeddings_.push_back(transformer_->embed(torch::tensor(std::exchange(waiting_, {}), torch::kLong)));
}

Transformer::Input Pack::take() {
  embed_waiting();
  const int64_t all = std::ssize(strands_);
  const Tensor sees = torch::zeros({all - taken_, all}, torch::kBool);
  bool* row = sees.data_ptr<bool>();
  for (int64_t i = std::exchange(taken_, all); i < all; ++i, row += all) {
    for (int64_t j = 0; j <= i; ++j)
      row[j] = dialogues_[j] == dialogues_[i] && (strands_[j] == kSharedStart || strands_[j] == strands_[i]);
  }
  return {torch::cat(std::exchange(embeddings_, {})), torch::tensor(std::exchange(positions_, {})).view({-1, 3}), sees};
}

std::vector<std::span<const Dialogue>> runs_of(std::span<const Dialogue> dialogues, int64_t tokens) {
  std::vector<std::span<const Dialogue>> runs;
  int64_t room = 0;
  for (const Dialogue& dialogue : dialogues) {
    int64_t needed = dialogue.start_tokens();
    for (const auto& [question, answer] : dialogue.exchanges) needed += std::ssize(question) + std::ssize(answer);
    if (needed > room) {
      runs.emplace_back(&dialogue, 0);
      room = tokens;
    }
    runs.back() = {runs.back().data(), runs.back().size() + 1};
    room -= needed;
  }
  return runs;
}

}  // namespace vitreo
