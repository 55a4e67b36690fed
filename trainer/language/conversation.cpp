#include "trainer/language/conversation.h"

#include <torch/torch.h>

#include <numeric>

#include "core/ranks.h"
#include "trainer/distributed/batch_shard.h"
#include "trainer/language/pack.h"
#include "trainer/models/device.h"

namespace vitreo {
namespace {

std::vector<Ids> generate_together(const LanguageModel& model, const Transformer::Tuning& tuning, Pack pack,
                                   int64_t most_tokens, const Listener& listener) {
  std::vector<Ids> answers(pack.exchanges());
  std::vector<size_t> speaking(answers.size());
  std::iota(speaking.begin(), speaking.end(), 0);
  Transformer::Recall recall;
  for (int64_t step = 0; step < most_tokens && !speaking.empty(); ++step) {
    Ids rows(speaking.size());
    std::ranges::transform(speaking, rows.begin(), [&](size_t exchange) { return pack.last_row(exchange); });
    const Tensor outputs = model.transformer.forward(pack.take(), tuning, &recall);
    const Tensor chosen =
        model.transformer.logits(outputs.index_select(0, copy_to_device_async(outputs.device(), torch::tensor(rows))))
            .argmax(1)
            .cpu();
    const int64_t* id = chosen.const_data_ptr<int64_t>();
    for (const size_t exchange : std::exchange(speaking, {})) {
      if (!std::ranges::contains(model.stops, *id)) {
        answers[exchange].push_back(*id);
        pack.extend(exchange, {*id});
        speaking.push_back(exchange);
        if (listener) listener(model.tokenizer.bytes_of(*id));
      }
      ++id;
    }
  }
  return answers;
}

/// The sum over the run's tokens, times `weight`.
Tensor learn_run(const Transformer& transformer, const Adapters& adapters, std::span<const Dialogue> run, double weight,
                 bool recompute) {
  Pack pack(transformer, run);
  Ids rows;
  Ids wanted;
  size_t exchange = 0;
  for (const Dialogue& dialogue : run) {
    for (const auto& [question, answer] : dialogue.exchanges) {
      for (size_t i = 0; i < answer.size(); ++i) {
        if (i > 0) pack.extend(exchange, {answer[i - 1]});
        rows.push_back(pack.last_row(exchange));
        wanted.push_back(answer[i]);
      }
      ++exchange;
    }
  }
  const Transformer::Input input = pack.take();
  const Transformer::Tuning tuning = transformer.tuning(adapters);
  const Transformer::Tape tape =
      recompute ? transformer.record(input, tuning) : Transformer::Tape{{}, transformer.forward(input, tuning)};
  const Tensor logits =
      transformer.logits(tape.output.index_select(0, copy_to_device_async(transformer.device(), torch::tensor(rows))));
  Tensor loss =
      weight * torch::cross_entropy_loss(logits, copy_to_device_async(transformer.device(), torch::tensor(wanted)), {},
                                         torch::Reduction::Sum);
  if (!torch::GradMode::is_enabled()) return loss;
  loss.backward();
  if (recompute) transformer.backward(tape, input, tuning);
  return loss.detach();
}

}  // namespace

std::vector<Ids> generate(const LanguageModel& model, const Adapters& adapters, std::span<const Dialogue> dialogues,
                          int64_t most_tokens, int64_t tokens_at_once, const Listener& listener) {
  const torch::InferenceMode no_gradients;
  const Transformer::Tuning tuning = model.transformer.tuning(adapters);
  std::vector<Ids> answers;
  for (const auto run : runs_of(dialogues, tokens_at_once)) {
    std::ranges::move(generate_together(model, tuning, Pack(model.transformer, run), most_tokens, listener),
                      std::back_inserter(answers));
  }
  return answers;
}

Tensor learn_answers(const Transformer& transformer, const Adapters& adapters, std::span<const Dialogue> dialogues,
                     int64_t tokens_at_once, bool recompute) {
  double tokens = 0;
  for (const Dialogue& dialogue : dialogues) {
    for (const auto& [question, answer] : dialogue.exchanges) tokens += static_cast<double>(answer.size());
  }
  // Gradients are averaged over the ranks, so every token of the whole batch then counts the same.
  ranks::all_reduce_sum(std::span(&tokens, 1));
  Tensor loss = torch::zeros({}, transformer.device());
  for (const auto run : runs_of(dialogues, tokens_at_once))
    loss += learn_run(transformer, adapters, run, ranks::get_world_size() / tokens, recompute);
  return sum_over_ranks(loss) / ranks::get_world_size();
}

}  // namespace vitreo
