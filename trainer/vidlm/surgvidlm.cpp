#include "trainer/vidlm/surgvidlm.h"

#include <torch/torch.h>

#include "core/error.h"
#include "core/parallel/threads.h"
#include "core/text.h"
#include "trainer/models/device.h"
#include "trainer/vidlm.h"
#include "trainer/weights/safetensors.h"

namespace vitreo {
namespace {

constexpr const char* kFolder = "vidlm";
constexpr const char* kBridges = "bridges.safetensors";
constexpr const char* kFingerprint = "language_model";
constexpr const char* kTextPositions = "text_positions";
constexpr int64_t kSampledWords = 2000;

}  // namespace

LanguageModel read_language_model(const Recipe& recipe) {
  const torch::Device device = get_training_device(recipe.device);
  torch::set_num_threads(get_thread_budget());
  return LanguageModel::read(recipe.vidlm.language_model,
                             {device, uses_bf16(recipe.precision, device) ? torch::kBFloat16 : torch::kFloat32});
}

Tensor usual_words(const LanguageModel& language) {
  return language.transformer.embed(torch::arange(std::min(kSampledWords, language.transformer.vocabulary())));
}

SurgVidLM::SurgVidLM(const Recipe& recipe, const LanguageModel& language_model, const Model& encoders, Key key)
    : settings(recipe.vidlm),
      language(language_model),
      vision(recipe, encoders, language.tower ? &*language.tower : nullptr) {
  const Transformer& transformer = language.transformer;
  const auto word_size = usual_words(language).square().mean().sqrt().item<double>();
  Adapters adapters;
  for (const Focus focus : {Focus::whole_video, Focus::clip}) {
    adapters.push_back(
        std::make_shared<Adapter>(transformer.layers(), settings.rank, settings.alpha, key.child(name_of(focus))));
    adapters.back()->to(transformer.device());
    skills[focus].adapters = adapters;
    if (language.tower) continue;
    skills[focus].projector =
        std::make_shared<Projector>(encoders.features_per_sensor(), transformer.width(), settings, word_size);
    skills[focus].projector->to(transformer.device());
  }
  finder = std::make_shared<Finder>(encoders, language);
  finder->to(transformer.device());
  finder->eval();
}

Tensors SurgVidLM::bridges() const {
  Tensors tensors = under(state_of(*finder), "", "finder.");
  for (const auto& [focus, skill] : skills) {
    if (skill.projector) tensors.merge(under(state_of(*skill.projector), "", name_of(focus) + '.'));
  }
  return tensors;
}

std::vector<fs::path> answering_weights_of(const fs::path& run) {
  return {run / kFolder / name_of(Focus::clip) / kAdapterWeights, run / kFolder / kBridges};
}

void SurgVidLM::write(const fs::path& run) const {
  const fs::path folder = run / kFolder;
  for (const auto& [focus, skill] : skills)
    write_adapters(skill.adapters, language.transformer.layers(), settings.language_model, folder / name_of(focus));
  write_safetensors(folder / kBridges,
                    {bridges(), {{kFingerprint, language.fingerprint}, {kTextPositions, name_of(text_positions_)}}});
}

void SurgVidLM::read(const fs::path& run) {
  const fs::path folder = run / kFolder;
  TensorFile file = read_safetensors(folder / kBridges);
  if (file.metadata[kFingerprint] != language.fingerprint) {
    throw InputError(
        "{}: has other weights than those that {} was trained on; name those with --set "
        "vidlm.language_model=FOLDER",
        settings.language_model, run);
  }
  text_positions_ = from_name<TextPositions>(file.metadata[kTextPositions]).value_or(TextPositions::after_spatial_axes);
  load_tensors(bridges(), file.tensors, folder / kBridges);
  for (auto& [focus, skill] : skills) {
    skill.adapters = {std::make_shared<Adapter>(language.transformer.layers(), folder / name_of(focus))};
    skill.adapters[0]->to(language.transformer.device());
  }
}

SurgVidLM::VideoInput SurgVidLM::load_video_input(VideoFeatureCache& video, std::optional<TimeSpan> clip) const {
  VideoInput input{{}, {}, video.get_whole_span().end_s};
  if (!settings.video) return input;
  const bool sees_clip = clip && settings.stage_focus;
  if (sees_clip) input.clip = video.get_span_features(*clip);
  if (!sees_clip || settings.fusion) input.whole_video = video.get_span_features(video.get_whole_span());
  return input;
}

Tensor SurgVidLM::project_features(const Tensor& features, Focus focus) const {
  const auto& projector = skills.at(focus).projector;
  return projector && features.defined() ? projector->forward(features) : features;
}

Dialogue SurgVidLM::begin_dialogue(const Tensor& video, const std::string& preamble) const {
  Dialogue dialogue = language.begin(settings.system, video, preamble);
  dialogue.text_positions = text_positions_;
  return dialogue;
}

// Positions carry no seconds, so the text gives them.
Dialogue SurgVidLM::about_video(const VideoInput& input) const {
  return begin_dialogue(project_features(input.whole_video, Focus::whole_video),
                        fmt::format("All {:.0f} s:\n", input.duration_s));
}

Dialogue SurgVidLM::about_clip(const VideoInput& input, TimeSpan clip, const std::string& description) const {
  const std::string times =
      fmt::format("From {:.0f} to {:.0f} s of {:.0f}:\n", clip.start_s, clip.end_s, input.duration_s);
  if (!settings.stage_focus) return begin_dialogue(project_features(input.whole_video, Focus::clip), times);
  Tensor tokens = project_features(input.clip, Focus::clip);
  if (input.whole_video.defined()) tokens = fuse_frequencies(tokens, project_features(input.whole_video, Focus::clip));
  return begin_dialogue(tokens, fmt::format("Whole video: {}\n{}", description, times));
}

std::vector<std::string> SurgVidLM::describe(const std::vector<VideoFeatureCache*>& videos) const {
  if (!settings.stage_focus) return std::vector<std::string>(videos.size());
  const torch::NoGradGuard no_gradients;
  std::vector<Dialogue> dialogues;
  for (VideoFeatureCache* video : videos) {
    dialogues.push_back(about_video(load_video_input(*video, std::nullopt)));
    language.add(dialogues.back(), kDescribeVideo, "", settings.answer_tokens);
  }
  return answer(Focus::whole_video, dialogues);
}

std::vector<std::string> SurgVidLM::answer(Focus focus, std::span<const Dialogue> dialogues,
                                           const Listener& listener) const {
  std::vector<std::string> answers;
  for (const Ids& ids : generate(language, skills.at(focus).adapters, dialogues, settings.answer_tokens,
                                 settings.tokens_at_once, listener)) {
    std::string bytes;
    for (const int64_t id : ids) bytes += language.tokenizer.bytes_of(id);
    answers.emplace_back(trim(valid_text(bytes)));
  }
  return answers;
}

}  // namespace vitreo
