#include <torch/torch.h>

#include "trainer/vidlm.h"
#include "trainer/vidlm/surgvidlm.h"

namespace vitreo {
namespace {

class ModelInterview : public Interview {
 public:
  ModelInterview(const SurgVidLM& model, SampleSource& source, size_t index)
      : model_(&model), pinned_episode_(source.get_sequence_info(index)), video_(model.vision, source, index) {
    streams_seen(*pinned_episode_);
    log_device_once("Predicting", model.language.transformer.device());
  }

  std::optional<TimeSpan> find_clip(const std::string& question) override {
    return model_->finder->find(question, video_);
  }

  std::vector<std::string> answer(const std::vector<Question>& questions, const Listener& hear) override {
    const torch::NoGradGuard no_gradients;
    std::map<std::optional<TimeSpan>, std::vector<size_t>> by_clip;
    for (size_t i = 0; i < questions.size(); ++i) by_clip[questions[i].clip].push_back(i);
    std::vector<std::string> answers(questions.size());
    for (const Focus focus : {Focus::whole_video, Focus::clip}) {
      std::vector<Dialogue> dialogues;
      std::vector<size_t> asked;
      for (const auto& [clip, some] : by_clip) {
        if (clip.has_value() != (focus == Focus::clip)) continue;
        const SurgVidLM::VideoInput input = model_->load_video_input(video_, clip);
        dialogues.push_back(clip ? model_->about_clip(input, *clip, description()) : model_->about_video(input));
        for (const size_t i : some)
          model_->language.add(dialogues.back(), questions[i].text, "", model_->settings.answer_tokens);
        asked.append_range(some);
      }
      if (asked.empty()) continue;
      const std::vector<std::string> said = model_->answer(focus, dialogues, hear);
      for (size_t i = 0; i < asked.size(); ++i) answers[asked[i]] = said[i];
    }
    return answers;
  }

 private:
  const std::string& description() {
    if (description_.empty()) description_ = model_->describe({&video_});
    return description_[0];
  }

  const SurgVidLM* model_;
  std::shared_ptr<const Sequence> pinned_episode_;
  VideoFeatureCache video_;
  std::vector<std::string> description_;
};

}  // namespace

struct Answerer::Parts {
  Parts(Recipe given, const std::vector<std::string>& phases, const fs::path& run)
      : recipe(std::move(given)), encoders(read_model(recipe, std::ssize(phases), weights_of(run))) {
    model.read(run);
  }

  Recipe recipe;
  std::unique_ptr<Model> encoders;
  LanguageModel language = read_language_model(recipe);
  SurgVidLM model{recipe, language, *encoders, Key()};
};

Answerer::Answerer(const Recipe& recipe, const std::vector<std::string>& phases, const fs::path& run)
    : parts_(std::make_unique<Parts>(recipe, phases, run)) {}
Answerer::~Answerer() = default;

std::unique_ptr<Interview> Answerer::interview(SampleSource& source, size_t index) const {
  return std::make_unique<ModelInterview>(parts_->model, source, index);
}

}  // namespace vitreo
