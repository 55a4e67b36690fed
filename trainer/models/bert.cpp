#include "trainer/models/bert.h"

#include <torch/torch.h>

#include "core/error.h"
#include "trainer/models/device.h"

namespace vitreo {
namespace {

constexpr int64_t kSummedLayers = 4;
constexpr size_t kRememberedSentences = 100000;
constexpr size_t kSentencesPerCudaBatch = 32;

}  // namespace

Bert::Bert(Tensors tensors, const Json& description, const std::string& origin)
    : tokenizer_(description), heads_(description.at("heads")), epsilon_(description.at("epsilon")) {
  Adoption stored(*this, std::move(tensors), origin);
  words_ = stored.buffer("embeddings.word_embeddings.weight", {Adoption::kAny, Adoption::kAny});
  const int64_t wide = width();
  positions_ = stored.buffer("embeddings.position_embeddings.weight", {Adoption::kAny, wide});
  segments_ = stored.buffer("embeddings.token_type_embeddings.weight", {Adoption::kAny, wide});
  const auto affine = [&](const std::string& name, const std::vector<int64_t>& shape) {
    const Tensor weight = stored.buffer(name + ".weight", shape);
    return Affine{weight, stored.buffer(name + ".bias", {weight.size(0)})};
  };
  first_norm_ = affine("embeddings.LayerNorm", {wide});
  const auto layer_name = [&] { return fmt::format("encoder.layer.{}.", layers_.size()); };
  while (layers_.empty() || stored.has(layer_name() + "output.dense.weight")) {
    const std::string name = layer_name();
    const Affine widen = affine(name + "intermediate.dense", {Adoption::kAny, wide});
    layers_.push_back(
        {affine(name + "attention.self.query", {wide, wide}), affine(name + "attention.self.key", {wide, wide}),
         affine(name + "attention.self.value", {wide, wide}), affine(name + "attention.output.dense", {wide, wide}),
         affine(name + "attention.output.LayerNorm", {wide}), widen,
         affine(name + "output.dense", {wide, widen.weight.size(0)}), affine(name + "output.LayerNorm", {wide})});
  }
  stored.finish(R"((cls|pooler|classifier)\..*|embeddings\.position_ids)");
  if (heads_ < 1 || wide % heads_ != 0 || positions_.size(0) < 3 ||
      std::ssize(description.at("vocabulary")) > words_.size(0))
    throw InputError("{}: its configuration and vocabulary do not fit its tensors", origin);
}

std::vector<std::vector<int64_t>> Bert::tokenize(const std::string& text) const {
  const std::vector<int64_t> ids = tokenizer_.encode(text);
  const int64_t room = positions_.size(0) - 2;
  std::vector<std::vector<int64_t>> parts;
  for (int64_t first = 0; first == 0 || first < std::ssize(ids); first += room) {
    std::vector<int64_t>& part = parts.emplace_back(1, tokenizer_.id_of("[CLS]"));
    part.insert(part.end(), ids.begin() + first, ids.begin() + std::min<int64_t>(first + room, std::ssize(ids)));
    part.push_back(tokenizer_.id_of("[SEP]"));
  }
  return parts;
}

Tensor Bert::normalised(const Tensor& x, const Affine& norm) const {
  return torch::layer_norm(x, {width()}, norm.weight, norm.bias, epsilon_);
}

std::vector<Tensor> Bert::run_layers(const Tensor& ids, const Tensor& is_token) const {
  const auto linear = [](const Tensor& x, const Affine& map) { return torch::linear(x, map.weight, map.bias); };
  const Tensor words = torch::embedding(words_, copy_to_device_async(words_.device(), ids));
  Tensor x = normalised(words + segments_[0] + positions_.slice(0, 0, ids.size(1)), first_norm_);
  std::optional<Tensor> mask;
  if (is_token.defined()) mask = is_token.unsqueeze(1).unsqueeze(1);
  std::vector<Tensor> states;
  for (const Layer& layer : layers_) {
    const auto by_head = [&](const Affine& map) { return linear(x, map).unflatten(2, {heads_, -1}).transpose(1, 2); };
    const Tensor attended =
        torch::scaled_dot_product_attention(by_head(layer.query), by_head(layer.key), by_head(layer.value), mask);
    x = normalised(x + linear(attended.transpose(1, 2).flatten(2), layer.attended), layer.attended_norm);
    x = normalised(x + linear(torch::gelu(linear(x, layer.widen)), layer.narrow), layer.output_norm);
    states.push_back(x);
  }
  return states;
}

Tensor Bert::hidden_states(const std::vector<int64_t>& ids) const {
  return torch::cat(run_layers(torch::tensor(ids, torch::kLong).unsqueeze(0), {}));
}

Tensor Bert::sum_last_layers(std::span<const std::vector<int64_t>> sequences) const {
  std::vector<Tensor> rows;
  for (const std::vector<int64_t>& ids : sequences) rows.push_back(torch::tensor(ids, torch::kLong));
  const Tensor ids = torch::pad_sequence(rows, true, -1);
  const Tensor is_token = copy_to_device_async(words_.device(), ids >= 0);
  const std::vector<Tensor> states = run_layers(ids.clamp_min(0), rows.size() > 1 ? is_token : Tensor());
  const auto last_states = std::span(states).last(std::min<size_t>(kSummedLayers, states.size()));
  return (torch::stack({last_states.data(), last_states.size()}).sum(0) * is_token.unsqueeze(2)).sum(1);
}

Tensor Bert::embed_sentences(const std::vector<std::string>& texts) {
  const std::scoped_lock lock(sentences_mutex_);
  if (sentences_.size() >= kRememberedSentences) sentences_.clear();
  std::map<std::string, size_t> piece_counts;
  for (const std::string& text : texts) {
    if (!sentences_.contains(text)) piece_counts[text];
  }
  std::vector<std::vector<int64_t>> pieces;
  for (auto& [text, count] : piece_counts) {
    const auto text_pieces = tokenize(text);
    count = text_pieces.size();
    pieces.append_range(text_pieces);
  }
  const size_t batch_size = uses_gpu_code_path(words_.device()) ? kSentencesPerCudaBatch : 1;
  std::vector<Tensor> sums;
  for (size_t first = 0; first < pieces.size(); first += batch_size) {
    const auto batch = std::span(pieces).subspan(first, std::min(batch_size, pieces.size() - first));
    sums.append_range(sum_last_layers(batch).unbind(0));
  }
  size_t piece = 0;
  for (const auto& [text, count] : piece_counts) {
    Tensor sum;
    size_t token_count = 0;
    for (const size_t end = piece + count; piece < end; ++piece) {
      sum = sum.defined() ? sum + sums[piece] : sums[piece];
      token_count += pieces[piece].size();
    }
    sentences_[text] = sum / static_cast<double>(token_count);
  }
  std::vector<Tensor> rows(texts.size());
  std::ranges::transform(texts, rows.begin(), [&](const std::string& text) { return sentences_.at(text); });
  return torch::stack(rows);
}

BertEncoder::BertEncoder(std::shared_ptr<Bert> bert, const ModelSettings& settings)
    : bert_(std::move(bert)),
      project_(register_module("project", torch::nn::Linear(bert_->width(), settings.embedding))) {
  if (settings.peskavlp.empty()) return;
  // PeskaVLP's space is BERT's own.
  torch::nn::init::eye_(project_->weight);
  torch::nn::init::zeros_(project_->bias);
}

Tensors BertEncoder::preprocess(const std::vector<std::string>& texts) {
  return {{"text.sentences", bert_->embed_sentences(texts)}};
}

Tensor BertEncoder::encode(const Tensors& inputs) { return project_(inputs.at("text.sentences")); }

}  // namespace vitreo
