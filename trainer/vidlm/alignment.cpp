#include "trainer/vidlm/alignment.h"

#include <torch/torch.h>

namespace vitreo {
namespace {

constexpr double kAnswerSharpness = 20;
constexpr double kLabelSharpness = 12;
constexpr double kExploration = 0.3;
constexpr double kBalance = 1.5;

/// Shifts all embeddings of a clip alike, as another eye would.
constexpr double kEmbeddingNoise = 0.5;

/// Adds the items as `name`, [item, position, ...], and as `name.present`, [item, position, 1], which is 0 for padding.
void add_padded(TrainingBatch& batch, const std::string& name, const std::vector<Tensor>& items) {
  std::vector<int64_t> lengths(items.size());
  std::ranges::transform(items, lengths.begin(), [](const Tensor& item) { return item.size(0); });
  const Tensor& padded = batch.tensors[name] = torch::pad_sequence(items, true);
  batch.tensors[name + ".present"] =
      (torch::arange(padded.size(1)) < torch::tensor(lengths).unsqueeze(1)).unsqueeze(2).to(torch::kFloat32);
}

class AlignmentTask {
 public:
  AlignmentTask(const SurgVidLM& model, Projector& projector, WordReader& reader, const EpochSampler& sampler)
      : model_(&model),
        projector_(&projector),
        reader_(&reader),
        sampler_(sampler),
        mean_word_(usual_words(model.language).mean(0)) {}

  /// Holds each group's `clips`, the distinct `answers`, and for each question its `questions` tokens, its
  /// `clip_indices` and its `answer_indices`.
  std::optional<TrainingBatch> make_batch(const BatchRequest& request) const {
    std::vector<Tensor> clips;
    std::vector<Tensor> questions;
    std::vector<Tensor> answers;
    std::map<std::string, int64_t> index_by_answer;
    Ids clip_indices;
    Ids answer_indices;
    for (const int64_t index : sampler_.draw(request.step)) {
      const ClipQaGroup& group = sampler_.get_group(index);
      for (const Instruction* instruction : group.instructions) {
        const auto [entry, is_new] = index_by_answer.try_emplace(instruction->answer, std::ssize(answers));
        if (is_new) answers.push_back(embed(tokenize(instruction->answer)).mean(0));
        questions.push_back(tokenize(lower(instruction->question)));
        answer_indices.push_back(entry->second);
        clip_indices.push_back(std::ssize(clips));
      }
      clips.push_back(group.video->get_span_features(group.clip.value_or(group.video->get_whole_span())).flatten(1));
    }
    if (clips.empty()) return std::nullopt;
    TrainingBatch batch{{{"answers", unit(torch::stack(answers) - mean_word_)},
                         {"clip_indices", torch::tensor(clip_indices)},
                         {"answer_indices", torch::tensor(answer_indices)}},
                        std::ssize(clips)};
    add_padded(batch, "clips", clips);
    add_padded(batch, "questions", questions);
    return batch;
  }

  StepOutput compute_losses(const TrainingBatch& batch) const {
    const Tensor of_answers =
        (kAnswerSharpness * summarize_clips(batch).matmul(batch.at("answers").t())).log_softmax(2);
    const Tensor right = of_answers.transpose(1, 2).index({batch.at("clip_indices"), batch.at("answer_indices")});
    const Tensor chosen = choose_summaries(batch);  // both are logarithms, as [question, summary]

    // Expectation maximisation. A summary that nothing chooses yet gets its chance at what the others get wrong.
    const Tensor chances = (1 - kExploration) * chosen.exp() + kExploration / static_cast<double>(chosen.size(1));
    const Tensor credit = (chances.log() + right).softmax(1).detach();
    const Tensor use = chosen.exp().mean(0);
    return {{{"answers", -(credit * right).sum(1).mean()},
             {"choice", kBalance * torch::xlogy(use, use + 1e-9).sum() - (credit * chosen).sum(1).mean()}}};
  }

 private:
  Tensor embed(const Tensor& ids) const { return model_->language.transformer.embed(ids); }
  Tensor tokenize(const std::string& text) const {
    return torch::tensor(model_->language.tokenizer.encode(text), torch::kLong);
  }

  Tensor summarize_clips(const TrainingBatch& batch) const {
    const Tensor frames = batch.at("clips").clone();
    if (reader_->is_training()) {
      const Tensor embeddings = model_->vision.encoders->embedding_of(frames);
      embeddings.add_(torch::randn_like(embeddings.slice(1, 0, 1)), kEmbeddingNoise);
    }
    return projector_->summaries(frames, batch.at("clips.present"));
  }

  Tensor choose_summaries(const TrainingBatch& batch) const {
    const Tensor& ids = batch.at("questions");
    const Tensor embedded = embed(ids.flatten()).unflatten(0, ids.sizes());
    const WordReader::Reading reading = reader_->read(embedded, batch.at("questions.present"));
    const Tensor gist = (reading.weights * reading.kept).transpose(1, 2).bmm(unit(embedded - mean_word_)).squeeze(1);
    return (kLabelSharpness * unit(gist).mm(projector_->labels().t())).log_softmax(1);
  }

  const SurgVidLM* model_;
  Projector* projector_;
  WordReader* reader_;
  EpochSampler sampler_;
  Tensor mean_word_;  ///< What all embeddings of words have in common.
};

}  // namespace

Task make_alignment_task(const SurgVidLM& model, const std::shared_ptr<Projector>& projector,
                         const std::shared_ptr<WordReader>& reader, const EpochSampler& sampler) {
  const auto state = std::make_shared<AlignmentTask>(model, *projector, *reader, sampler);
  return {{projector, reader},
          std::bind_front(&AlignmentTask::make_batch, state),
          std::bind_front(&AlignmentTask::compute_losses, state)};
}

}  // namespace vitreo
