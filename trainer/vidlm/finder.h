#pragma once

#include "trainer/vidlm/video_feature_cache.h"
#include "trainer/vidlm/word_reader.h"

namespace vitreo {

/// Says which part of a video a question is about. It places the question in the shared latent space: Stage A's text
/// encoder does that first, and a reading of the language model's embeddings corrects it, since a question's words are
/// only partly about its clip.
class Finder : public WordReader {
 public:
  /// What the frozen models make of a question and a video.
  struct Input {
    Tensor words;   ///< [word, width]
    Tensor text;    ///< The question in the shared space, as a unit vector.
    Tensor frames;  ///< [frame, dimension]
  };

  Finder(const Model& encoders, const LanguageModel& language);

  /// Nothing if it is about the whole video.
  std::optional<TimeSpan> find(const std::string& question, VideoFeatureCache& video);

  /// Whether a record tells where its clip is, or that it is about the whole video.
  static bool learns_from(const Instruction& instruction);

  /// It uses no learnt weight, so a data loader may call it.
  Input preprocess(const Instruction& instruction, VideoFeatureCache& video) const;
  Tensor compute_loss(const Instruction& instruction, const Input& input, double feature_fps);

 private:
  Input preprocess_question(const std::string& question, VideoFeatureCache& video) const;

  /// The logit of each frame's lying in the clip, and then that of there being no clip.
  Tensor compute_logits(const Input& input);

  const Model* encoders_;
  const LanguageModel* language_;
  torch::nn::Linear query_;
};

}  // namespace vitreo
