#pragma once

#include "core/enum.h"
#include "trainer/language/bpe.h"
#include "trainer/language/transformer.h"
#include "trainer/language/vision_tower.h"

namespace vitreo {

/// Where M-RoPE continues after a video: past its largest position on any axis, time included, as Qwen2-VL was trained;
/// or past its largest row or column, as the adapters of runs from earlier releases were.
VITREO_ENUM(TextPositions, after_all_axes, after_spatial_axes)

/// The start of a chat, up to the middle of the user's turn, and any number of ways in which it goes on. Each of those
/// sees the start and itself, so together they cost little more than one.
struct Dialogue {
  struct Exchange {
    Ids question;  ///< Up to where the assistant speaks.
    Ids answer;    ///< With the token that ends it. Empty if it is to be generated.
  };

  Ids before_video;
  Tensor video;  ///< Its tokens as [step, row, column, width], if there is one.
  Ids after_video;
  std::vector<Exchange> exchanges;
  TextPositions text_positions = TextPositions::after_all_axes;

  int64_t start_tokens() const;
};

/// A pretrained model that chats in ChatML, from its Hugging Face files.
class LanguageModel {
 public:
  /// `name` is a repository or a folder.
  static LanguageModel read(const std::string& name, Arithmetic arithmetic);

  /// The user's turn starts with the video, if it is defined, and then `preamble`.
  Dialogue begin(const std::string& system, const Tensor& video, const std::string& preamble) const;

  /// A dialogue that would outgrow the model's context, with `spare` more tokens, is an InputError.
  void add(Dialogue& dialogue, const std::string& question, const std::string& answer, int64_t spare = 0) const;

  int64_t end_of_turn() const { return tokenizer.special("<|im_end|>"); }

  BytePairs tokenizer;
  Transformer transformer;
  std::optional<VisionTower> tower;
  std::string fingerprint;  ///< Of a sample of every tensor.
  Ids stops;                ///< The tokens that end an answer.

 private:
  void add_turn(Ids& ids, const std::string& role, const std::string& text) const;
};

}  // namespace vitreo
