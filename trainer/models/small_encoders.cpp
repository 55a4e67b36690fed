#include "trainer/models/small_encoders.h"

#include <torch/torch.h>

#include "trainer/models/device.h"
#include "trainer/models/layers.h"
#include "trainer/trainer.h"

namespace vitreo {
namespace {

namespace nn = torch::nn;

constexpr int64_t kRowMarks = 6;
constexpr int64_t kTextBuckets = 4096;
constexpr int64_t kGlimpseCells = 4;

std::vector<int64_t> text_features(const std::string& text) {
  std::vector<int64_t> features;
  Key previous;
  for (const std::string& word : split_into_words(text)) {
    const Key key = Key().child(word);
    for (const Key feature : {key, Key(1).child(word.substr(0, 4)), previous.child(word, 1)}) {
      features.push_back(static_cast<int64_t>(feature.bits() % kTextBuckets));
    }
    previous = key;
  }
  return features;
}

}  // namespace

std::vector<std::string> split_into_words(const std::string& text) {
  const std::string lowered = lower(text);
  std::vector<std::string> words;
  for (const std::string_view word : split(lowered, " \t\n.,;:!?\"()-")) words.emplace_back(word);
  return words;
}

GlimpseEncoder::GlimpseEncoder(const ModelSettings& settings)
    : TipFinder(settings.width), glimpse_px_(settings.glimpse_px), estimate_(nullptr) {
  const int64_t w = settings.width;
  close_ = register_module(
      "close",
      convolutions({{3, w}, {w, 2 * w, {2, 2}}, {2 * w, 2 * w}, {2 * w, 3 * w, {2, 2}}, {3 * w, 4 * w, {2, 2}}}));
  project_ =
      register_module("project", perceptron(w * (6 + 3 + 4 * kGlimpseCells * kGlimpseCells), settings.embedding));
  estimate_ = register_module("estimate", nn::Linear(settings.embedding, 2));
}

Tensor GlimpseEncoder::glimpse(const Tensor& images, const Tensor& centres_px) const {
  const Tensor steps = torch::arange(glimpse_px_, centres_px.options()) - (glimpse_px_ - 1) / 2.0;
  const auto along = [&](int64_t axis) {
    return (centres_px.select(1, axis).unsqueeze(1) + steps)
        .round()
        .clamp(0, images.size(3 - axis) - 1)
        .to(torch::kLong);
  };
  const Tensor frames = torch::arange(images.size(0), centres_px.options().dtype(torch::kLong)).view({-1, 1, 1});
  const Tensor patches =
      images.permute({0, 2, 3, 1}).index({frames, along(1).unsqueeze(2), along(0).unsqueeze(1)}).permute({0, 3, 1, 2});
  // Contrast against the retina around the tip matters, not the colour of the light.
  const Tensor mean = patches.mean({2, 3}, true);
  return (patches - mean) / (mean + 0.2);
}

EncoderOutput GlimpseEncoder::forward(const Tensor& images, const Tensor& gaze) {
  const Survey whole = survey(images);
  Tensor centres_px = whole.centres_px;
  if (gaze.defined()) centres_px = torch::where(gaze.slice(1, 0, 2).isnan(), centres_px, gaze.slice(1, 0, 2));
  const Tensor close =
      torch::adaptive_avg_pool2d(close_->forward(glimpse(images, centres_px)), {kGlimpseCells, kGlimpseCells});
  const Tensor embedding = project_->forward(torch::cat({whole.features, close.flatten(1) * 0.5}, 1));
  return {embedding, estimate_(embedding), whole.heat, {}, {}, kCellPx};
}

ColumnEncoder::ColumnEncoder(const ModelSettings& settings, Size scan_px) : marks_(nullptr), estimate_(nullptr) {
  const int64_t w = settings.width;
  const int64_t columns = (scan_px.width + 7) / 8;
  fold_ = register_module("fold", convolutions({{2, w, {kRowStride, 2}, {4, 4}},
                                                {w, 3 * w / 2, {1, 2}},
                                                {3 * w / 2, 2 * w, {1, 2}},
                                                {2 * w, 4 * w, {1, 1}, {1, columns}, {0, 0}}}));
  along_ = register_module(
      "along", convolutions({{4 * w, 4 * w, {1, 1}, {3, 1}, {2, 0}, 2}, {4 * w, 4 * w, {1, 1}, {3, 1}, {6, 0}, 6}}));
  marks_ = register_module("marks", nn::Conv2d(nn::Conv2dOptions(4 * w, kRowMarks, 1)));
  project_ = register_module("project", perceptron(kRowMarks + 1 + 4 * w * 3, settings.embedding));
  estimate_ = register_module("estimate", nn::Linear(settings.embedding, 2));
}

EncoderOutput ColumnEncoder::forward(const Tensor& scans, const Tensor& depth_mm, const Tensor& /*microscope*/) {
  const int64_t spare_columns = (8 - scans.size(3) % 8) % 8;
  const Tensor folded = fold_->forward(torch::constant_pad_nd(scans - scans.mean({1, 2, 3}, true), {0, spare_columns})
                                           .contiguous(torch::MemoryFormat::ChannelsLast));
  const Tensor column = folded + along_->forward(folded);  // [frame, channel, row, 1]
  const Tensor logits = marks_(column).squeeze(3);
  const Tensor weights = logits.softmax(2);
  const Tensor marks_mm = expected_cell(weights) / logits.size(2) * depth_mm.unsqueeze(1);
  const Tensor above_surface_mm = marks_mm.slice(1, 1, 2) - marks_mm;
  const Tensor at_marks = torch::bmm(weights.slice(1, 0, 2), column.squeeze(3).transpose(1, 2)).flatten(1);
  const Tensor embedding = project_->forward(
      torch::cat({4 * above_surface_mm, marks_mm.slice(1, 1, 2), 0.3 * at_marks, column.mean({2, 3})}, 1));
  return {embedding, estimate_(embedding), logits, {}, {}, kRowStride};
}

BagOfWords::BagOfWords(const ModelSettings& settings)
    : bag_(register_module(
          "bag",
          nn::EmbeddingBag(
              nn::EmbeddingBagOptions(kTextBuckets, 3 * static_cast<int64_t>(settings.width)).mode(torch::kMean)))),
      project_(register_module("project", perceptron(3 * static_cast<int64_t>(settings.width), settings.embedding))) {
  // Words that training never meets then add almost nothing to a sentence.
  nn::init::normal_(bag_->weight, 0, 0.02);
}

Tensors BagOfWords::preprocess(const std::vector<std::string>& texts) {
  std::vector<int64_t> buckets;
  std::vector<int64_t> text_indices;
  std::vector<float> divisors;
  for (const std::string& text : texts) {
    const std::vector<int64_t> features = text_features(text);
    buckets.append_range(features);
    text_indices.resize(buckets.size(), std::ssize(divisors));
    divisors.push_back(static_cast<float>(std::max<size_t>(features.size(), 1)));
  }
  // Padding goes to an extra row, which `encode` drops.
  buckets.resize(get_padded_size(std::ssize(buckets), bag_->weight.device()));
  text_indices.resize(buckets.size(), std::ssize(texts));
  buckets.append_range(text_indices);
  return {{"text.features", torch::tensor(buckets, torch::kLong).view({2, std::ssize(text_indices)})},
          {"text.feature_counts", torch::tensor(divisors).unsqueeze(1)}};
}

/// The mean of each text's embeddings, by operations whose backward passes can be captured in a CUDA graph.
Tensor BagOfWords::encode(const Tensors& inputs) {
  const Tensor& features = inputs.at("text.features");
  const Tensor& counts = inputs.at("text.feature_counts");
  const Tensor& table = bag_->weight;
  const Tensor sums = torch::zeros({counts.size(0) + 1, table.size(1)}, table.options())
                          .index_add(0, features[1], table.index_select(0, features[0]));
  return project_->forward(torch::layer_norm(sums.slice(0, 0, -1) / counts, {table.size(1)}));
}

}  // namespace vitreo
