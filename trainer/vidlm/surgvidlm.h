#pragma once

#include "trainer/language/conversation.h"
#include "trainer/vidlm/finder.h"
#include "trainer/vidlm/projector.h"

namespace vitreo {

/// The two phases of training, and the two stages of answering.
VITREO_ENUM(Focus, whole_video, clip)

/// A frozen language model and encoders, with all that is learnt on top of them.
class SurgVidLM {
 public:
  /// What one phase has learnt. The clip's adapters apply on top of the whole video's.
  struct Skill {
    Adapters adapters;
    std::shared_ptr<Projector> projector;  ///< Null with a vision tower.
  };

  /// With adapters that change nothing. The arguments must outlive it.
  SurgVidLM(const Recipe& recipe, const LanguageModel& language, const Model& encoders, Key key);

  void write(const fs::path& run) const;

  /// Another language model than the one that was trained on is an InputError.
  void read(const fs::path& run);

  /// The frozen features that a dialogue needs. Those that the settings do not use are undefined.
  struct VideoInput {
    Tensor whole_video, clip;
    double duration_s;
  };

  /// It uses no learnt weight, so a data loader may call it.
  VideoInput load_video_input(VideoFeatureCache& video, std::optional<TimeSpan> clip) const;

  /// The start of the questions about a whole video.
  Dialogue about_video(const VideoInput& input) const;

  /// StageFocus: the start of those about a clip, which holds the first stage's `description` of the whole video.
  Dialogue about_clip(const VideoInput& input, TimeSpan clip, const std::string& description) const;

  /// The first stage's description of each video; empty without StageFocus.
  std::vector<std::string> describe(const std::vector<VideoFeatureCache*>& videos) const;

  /// For each exchange in turn.
  std::vector<std::string> answer(Focus focus, std::span<const Dialogue> dialogues,
                                  const Listener& listener = {}) const;

  const VidlmSettings& settings;
  const LanguageModel& language;
  FrozenVisionEncoders vision;
  std::map<Focus, Skill> skills;
  std::shared_ptr<Finder> finder;

 private:
  Tensor project_features(const Tensor& features, Focus focus) const;
  Tensors bridges() const;
  Dialogue begin_dialogue(const Tensor& video, const std::string& preamble) const;

  TextPositions text_positions_ = TextPositions::after_all_axes;
};

LanguageModel read_language_model(const Recipe& recipe);

/// The embeddings of its commonest tokens, as [token, width].
Tensor usual_words(const LanguageModel& language);

}  // namespace vitreo
