#pragma once

#include "core/json.h"
#include "trainer/language/frozen_linear.h"

namespace vitreo {

/// Qwen2-VL's frozen vision encoder, with its patch merger.
class VisionTower {
 public:
  /// `preprocessing` is the contents of preprocessor_config.json.
  VisionTower(Adoption& stored, const Json& config, const Json& preprocessing, int64_t outputs, Arithmetic arithmetic);

  /// The frames that make one step of tokens. They attend only to each other.
  int64_t frames_together() const { return frames_together_; }

  /// From bytes as [frame, row, column, 3] to tokens as [step, row, column, width]. The frames are first resized to
  /// whole tokens, and to at most `most_pixels`.
  Tensor operator()(const Tensor& frames, int64_t most_pixels) const;

 private:
  struct Norm {
    Tensor scale, shift;
    Tensor operator()(const Tensor& x) const;
  };
  struct Block {
    Norm attention_norm, perceptron_norm;
    FrozenLinear query_key_value, attended, up, down;
  };

  Tensor resized(const Tensor& frames, int64_t most_pixels) const;

  Arithmetic arithmetic_;
  int64_t patch_px_, merged_, frames_together_, heads_;
  Tensor mean_, deviation_;
  FrozenLinear patches_, merge_up_, merge_down_;
  std::vector<Block> blocks_;
  Norm last_norm_;
};

}  // namespace vitreo
