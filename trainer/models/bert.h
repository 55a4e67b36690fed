#pragma once

#include "trainer/models/encoder.h"
#include "trainer/models/wordpiece.h"

namespace vitreo {

/// A frozen BERT (Devlin et al., 2019), with the tensor names of the transformers library.
class Bert : public torch::nn::Module {
 public:
  /// `description` has the number of `heads`, the norms' `epsilon` and all that WordPiece needs.
  Bert(Tensors tensors, const Json& description, const std::string& origin);

  /// The ids of a text, between [CLS] and [SEP]. One that is too long for the model is cut into several.
  std::vector<std::vector<int64_t>> tokenize(const std::string& text) const;

  /// [layer, token, width]
  Tensor hidden_states(const std::vector<int64_t>& ids) const;

  /// [text, width]: the sum of the last four layers, averaged over the tokens. Each text is computed once, and on a CPU
  /// alone, so that there it never depends on the others. Thread-safe.
  Tensor embed_sentences(const std::vector<std::string>& texts);

  int64_t width() const { return words_.size(1); }

 private:
  struct Affine {
    Tensor weight, bias;
  };
  struct Layer {
    Affine query, key, value, attended, attended_norm, widen, narrow, output_norm;
  };

  Tensor normalised(const Tensor& x, const Affine& norm) const;

  /// Each layer's [sequence, token, width]. `is_token`, if defined, is [sequence, token] and false for padding.
  std::vector<Tensor> run_layers(const Tensor& ids, const Tensor& is_token) const;

  /// [sequence, width]: the sum over the last four layers and over each sequence's tokens.
  Tensor sum_last_layers(std::span<const std::vector<int64_t>> sequences) const;

  WordPiece tokenizer_;
  int64_t heads_;
  double epsilon_;
  Tensor words_, positions_, segments_;
  Affine first_norm_;
  std::vector<Layer> layers_;
  std::mutex sentences_mutex_;
  std::unordered_map<std::string, Tensor> sentences_;
};

/// BERT's sentence, projected into the shared space.
class BertEncoder : public TextEncoder {
 public:
  BertEncoder(std::shared_ptr<Bert> bert, const ModelSettings& settings);

  Tensors preprocess(const std::vector<std::string>& texts) override;
  Tensor encode(const Tensors& inputs) override;

 private:
  std::shared_ptr<Bert> bert_;
  torch::nn::Linear project_;
};

}  // namespace vitreo
