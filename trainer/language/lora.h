#pragma once

#include "core/random.h"
#include "trainer/weights/tensors.h"

namespace vitreo {

constexpr const char* kAdapterWeights = "adapter_model.safetensors";

/// A linear layer of a language model, by the name that transformers gives it.
struct LayerShape {
  std::string name;
  int64_t outputs, inputs;
};

/// LoRA (Hu et al., 2021): each layer's weights gain `up` times `down`.
class Adapter : public torch::nn::Module {
 public:
  struct Pair {
    Tensor down, up;
  };

  /// One that changes nothing yet.
  Adapter(const std::vector<LayerShape>& layers, int64_t rank, double alpha, Key key);

  /// Reads what `write` wrote.
  Adapter(const std::vector<LayerShape>& layers, const fs::path& folder);

  /// With the scale in `up`.
  Pair pair(size_t layer) const { return {pairs_.at(layer).down, scale_ * pairs_[layer].up}; }

 private:
  void adopt(const std::vector<LayerShape>& layers, int64_t rank, Tensors tensors, const std::string& origin);

  std::vector<Pair> pairs_;
  double scale_ = 1;
};

/// Adapters that apply together. That is the same as merging each into the weights before the next is trained.
using Adapters = std::vector<std::shared_ptr<Adapter>>;

/// Their sum for one layer, as a pair of higher rank.
Adapter::Pair joined_pair(const Adapters& adapters, size_t layer);

/// Writes their sum as a folder that PEFT loads onto `base_model`.
void write_adapters(const Adapters& adapters, const std::vector<LayerShape>& layers, const std::string& base_model,
                    const fs::path& folder);

}  // namespace vitreo
