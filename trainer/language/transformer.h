#pragma once

#include "core/json.h"
#include "trainer/language/frozen_linear.h"
#include "trainer/language/lora.h"
#include "trainer/language/rotary.h"

namespace vitreo {

/// The frozen transformer of Llama, SmolLM2, Qwen2 and Qwen2-VL.
class Transformer {
 public:
  struct Input {
    Tensor embeddings;  ///< [token, width]
    Tensor positions;   ///< [token, (time, row, column)]; all three are equal for text.
    Tensor sees;        ///< [token, remembered and new token]: whether the one attends to the other.
  };

  /// The KV cache: for each layer, the keys and values so far, as [(key, value), head, token, channel].
  struct Recall {
    std::vector<Tensor> layers;
    int64_t tokens = 0;
  };

  /// Each layer's input, from which `backward` works out the activations again.
  struct Tape {
    std::vector<Tensor> inputs;
    Tensor output;
  };

  /// Adapters, joined as the layers are. Empty for none.
  using Tuning = std::vector<Adapter::Pair>;

  /// `prefix` is that of the layers in transformers' model; the stored ones start with `model.`.
  Transformer(Adoption& stored, const Json& config, const std::string& prefix, Arithmetic arithmetic);

  int64_t width() const { return table_.size(1); }
  int64_t vocabulary() const { return table_.size(0); }
  int64_t most_tokens() const { return most_tokens_; }
  bool places_video() const { return places_video_; }
  torch::Device device() const { return arithmetic_.device; }

  /// The layers that an Adapter changes.
  const std::vector<LayerShape>& layers() const { return shapes_; }
  Tuning tuning(const Adapters& adapters) const;

  Tensor embed(const Tensor& ids) const;

  /// The last layer's output. With a `recall`, the tokens follow those in it, and are added to it.
  Tensor forward(const Input& input, const Tuning& tuning, Recall* recall = nullptr) const;

  /// The same, keeping no activations. Once the tape's output has its gradient, `backward` carries that on.
  Tape record(const Input& input, const Tuning& tuning) const;
  void backward(const Tape& tape, const Input& input, const Tuning& tuning) const;

  Tensor logits(const Tensor& outputs) const;

 private:
  enum Part : uint8_t { kQueryKeyValue, kAttended, kGateUp, kDown, kParts };
  struct Block {
    Tensor attention_norm, perceptron_norm;
    std::array<FrozenLinear, kParts> parts;
  };
  struct Setting {
    Rotary rotary;
    Tensor mask;
    const Tuning* tuning;
    Recall* recall;
  };

  void read_rotary(const Json& config, int64_t head_width);
  Setting setting_of(const Input& input, const Tuning& tuning, Recall* recall) const;
  Tensor normalised(const Tensor& x, const Tensor& scale) const;
  Tensor attend(const Tensor& projected, size_t block, const Setting& setting) const;
  Tensor run_block(const Tensor& x, size_t block, const Setting& setting) const;

  Arithmetic arithmetic_;
  int64_t heads_, key_heads_, most_tokens_;
  double epsilon_;
  bool places_video_ = false;
  Tensor frequencies_;  ///< [(time, row, column), half a head]
  Tensor table_, last_norm_;
  FrozenLinear head_;
  std::vector<Block> blocks_;
  std::vector<LayerShape> shapes_;
  std::vector<size_t> layers_in_part_;
};

}  // namespace vitreo
