#include "trainer/models/detailed_encoders.h"

#include <fmt/format.h>
#include <torch/torch.h>

#include "trainer/models/layers.h"

namespace vitreo {
namespace {

namespace nn = torch::nn;

constexpr int64_t kCoarsePx = 168;
constexpr double kReachShare = 0.215;  // of the frame: the shadow of a tip 2 mm up lies within it
constexpr int64_t kLastCells = 4;
constexpr int64_t kScanColumns = 48;
constexpr std::array<int64_t, 6> kRowDilations = {1, 2, 8, 32, 4, 1};
constexpr int64_t kHeads = 4;
constexpr int64_t kWaves = 8;
constexpr double kPeakRows = 7;

/// [frame, row, column, (x, y)]: where a glimpse with these offsets falls in each frame, in pixels.
Tensor places_px(const Tensor& offsets, const Tensor& gaze) {
  const auto each = [&](Gaze part) { return gaze.select(1, part).view({-1, 1, 1}); };
  const Tensor cosine = each(kGazeZoom) * each(kGazeAngle).cos();
  const Tensor sine = each(kGazeZoom) * each(kGazeAngle).sin();
  const Tensor down = offsets.unsqueeze(1);
  return torch::stack({each(kGazeX) + cosine * offsets - sine * down, each(kGazeY) + sine * offsets + cosine * down},
                      3);
}

Tensor length_of(const Tensor& vectors) { return (vectors.square().sum(1, true) + 0.1).sqrt(); }

/// Folding a column into `dilation` columns dilates a convolution along it, and is much faster on a CPU.
Tensor dilated(nn::Sequential& convolution, const Tensor& column, int64_t dilation) {
  const int64_t rows = column.size(2);
  const Tensor folded =
      torch::constant_pad_nd(column.squeeze(3).transpose(1, 2), {0, 0, 0, (dilation - rows % dilation) % dilation});
  return convolution->forward(folded.unflatten(1, {-1, dilation}).permute({0, 3, 1, 2}))
      .flatten(2)
      .slice(2, 0, rows)
      .unsqueeze(3);
}

/// [column, kScanColumns]: averages columns, few near the tool and many far from it.
Tensor column_weights(int64_t columns, torch::Device device) {
  const auto width = static_cast<double>(columns);
  const Tensor centres = foveated_offsets(kScanColumns, width / 170, width / 2, device) + (width - 1) / 2;
  const Tensor spans = torch::gradient(centres)[0].clamp_min(1);
  const Tensor weights = (1 - (torch::arange(columns, centres.options()).unsqueeze(1) - centres).abs() / spans).relu();
  return weights / weights.sum(0);
}

}  // namespace

FoveaEncoder::FoveaEncoder(const ModelSettings& settings, int image_px)
    : TipFinder(settings.width),
      shrinking_(std::max<int64_t>(image_px / kCoarsePx, 1)),
      glimpse_px_(settings.glimpse_px),
      reach_px_(std::max(kReachShare * image_px, settings.glimpse_px / 2.0)),
      estimate_(nullptr) {
  const int64_t w = 2 * settings.width;
  for (int64_t level = 0; level < 3; ++level) {
    const int64_t wide = w * (level + 1);
    const Conv down = level == 0 ? Conv{3, w, {2, 2}, {4, 4}} : Conv{wide - w, wide, {2, 2}};
    down_.emplace_back(register_module(fmt::format("down{}", level), convolutions({down})));
    within_.emplace_back(register_module(fmt::format("within{}", level), convolutions({{wide, wide}})));
    marks_.emplace_back(register_module(fmt::format("marks{}", level), nn::Conv2d(wide, kMarks, 1)));
  }
  last_ = register_module("last", convolutions({{3 * w, 4 * w, {2, 2}}}));
  measure_ = register_module("measure", perceptron(4 * w * kLastCells * kLastCells + 2 * kMarks + 2, 4 * w));
  project_ = register_module("project", perceptron(9 * settings.width + 4 * w, settings.embedding));
  estimate_ = register_module("estimate", nn::Linear(4 * w + settings.embedding, 4));
}

FoveaEncoder::Look FoveaEncoder::look(const Tensor& images, const Tensor& gaze) {
  const Tensor offsets = foveated_offsets(glimpse_px_, 1, reach_px_, images.device());
  const Tensor patches = torch::grid_sampler(
      images, (places_px(offsets, gaze) + 0.5) * (2.0 / static_cast<double>(images.size(3))) - 1, 0, 0, false);
  // Contrast against the retina around the tip matters, not the colour of the light.
  const Tensor mean = patches.mean({2, 3}, true);
  Tensor x = ((patches - mean) / (mean + 0.2)).contiguous(torch::MemoryFormat::ChannelsLast);
  Tensor logits;
  for (size_t level = 0; level < down_.size(); ++level) {
    x = down_[level]->forward(x);
    x = x + within_[level]->forward(x);
    logits = level == 0 ? marks_[0](x)
                        : logits + torch::upsample_bilinear2d(marks_[level](x), logits.sizes().slice(2), false);
  }
  logits = logits.flatten(2);
  const Tensor cells_px = places_px(torch::avg_pool1d(offsets.unsqueeze(0), 2)[0], gaze).flatten(1, 2);
  const Tensor marks_px = logits.softmax(2).matmul(cells_px);  // [frame, Mark, (x, y)]
  const Tensor from_tip =
      (marks_px - marks_px.slice(1, kMarkTip, kMarkTip + 1)) / gaze.select(1, kGazeZoom).view({-1, 1, 1});
  const Tensor last = torch::adaptive_avg_pool2d(last_->forward(x), {kLastCells, kLastCells});
  const Tensor features = measure_->forward(
      torch::cat({0.5 * last.flatten(1), 0.2 * from_tip.flatten(1),
                  0.7 * length_of(from_tip.select(1, kMarkUpperJaw) - from_tip.select(1, kMarkLowerJaw)),
                  0.5 * length_of(from_tip.select(1, kMarkShadow))},
                 1));
  return {features, torch::cat({logits, cells_px.transpose(1, 2)}, 1), marks_px.select(1, kMarkTip).detach()};
}

EncoderOutput FoveaEncoder::forward(const Tensor& images, const Tensor& gaze) {
  const Survey whole = survey(torch::avg_pool2d(images, shrinking_));
  const auto straight_at = [](const Tensor& centres_px) {
    return torch::constant_pad_nd(torch::constant_pad_nd(centres_px, {0, 1}, 0), {0, 1}, 1);
  };
  const Tensor own_gaze = straight_at((whole.centres_px + 0.5) * shrinking_ - 0.5);
  // Left to itself, it looks twice: the first look says more exactly where.
  const Look close = look(images, gaze.defined() ? torch::where(gaze.isnan(), own_gaze, gaze)
                                                 : straight_at(look(images, own_gaze).tips_px));

  const Tensor embedding = project_->forward(torch::cat({whole.features, close.features}, 1));
  const Tensor read = estimate_(torch::cat({close.features, 0.3 * embedding}, 1));
  const Tensor log_spread = read.slice(1, 2, 3) + kUsualLogSpread;
  const Tensor extras = torch::cat({log_spread, read.slice(1, 3, 4), (close.tips_px + 0.5) / images.size(3)}, 1);
  return {embedding, read.slice(1, 0, 2), whole.heat, extras, close.marks, kCellPx * shrinking_};
}

FusingOctEncoder::FusingOctEncoder(const ModelSettings& settings)
    : place_(nullptr), marks_(nullptr), query_(nullptr), estimate_(nullptr), fused_estimate_(nullptr) {
  const int64_t w = settings.width;
  const int64_t wide = 4 * w;
  fold_ = register_module("fold", convolutions({{2, w, {kRowStride, 2}, {4, 4}},
                                                {w, 3 * w / 2, {1, 2}},
                                                {3 * w / 2, 2 * w, {1, 2}},
                                                {2 * w, wide, {1, 1}, {1, kScanColumns / 8}, {0, 0}}}));
  for (size_t i = 0; i < kRowDilations.size(); ++i)
    along_.emplace_back(
        register_module(fmt::format("along{}", i), convolutions({{wide, wide, {1, 1}, {3, 1}, {1, 0}}})));
  place_ = register_module("place", nn::Linear(2 * kWaves, wide));
  context_ = register_module("context", perceptron(2 * wide + 1, wide));
  marks_ = register_module("marks", nn::Linear(wide, 2));
  project_ = register_module("project", perceptron(3 * wide + 3, settings.embedding));
  estimate_ = register_module("estimate", nn::Linear(settings.embedding, 5));
  query_ = register_module("query", nn::Linear(settings.embedding, wide));
  fuse_ = register_module("fuse", perceptron(wide + 2 * settings.embedding, wide));
  fused_estimate_ = register_module("fused_estimate", nn::Linear(wide, 5));
}

/// [frame, row, channel]
Tensor FusingOctEncoder::column_of(const Tensor& scans) {
  const Tensor narrow = scans.matmul(column_weights(scans.size(3), scans.device()));
  Tensor column =
      fold_->forward((3 * (narrow - narrow.mean({1, 2, 3}, true))).contiguous(torch::MemoryFormat::ChannelsLast));
  const Tensor angles = torch::linspace(0, std::numbers::pi, column.size(2), column.options())
                            .outer(torch::arange(1, kWaves + 1, column.options()));
  column = column + place_(torch::cat({angles.sin(), angles.cos()}, 1)).t().unsqueeze(2);
  for (size_t i = 0; i < along_.size(); ++i) {
    column = column + dilated(along_[i], column, kRowDilations.at(i));
    // Half-way, every row hears of the whole scan: of the shaft and its mirror image, which point at a hidden tip.
    if (i != 2) continue;
    const Tensor whole =
        torch::cat({column.mean({2, 3}), 0.3 * column.amax({2, 3}), scans.mean({1, 2, 3}).unsqueeze(1)}, 1);
    column = column + context_->forward(whole).view({column.size(0), -1, 1, 1});
  }
  return column.squeeze(3).transpose(1, 2);
}

EncoderOutput FusingOctEncoder::forward(const Tensor& scans, const Tensor& depth_mm, const Tensor& microscope) {
  const Tensor column = column_of(scans);
  const Tensor logits = marks_(column).transpose(1, 2);  // [frame, (tip, surface), row]
  const Tensor rows = torch::arange(logits.size(2), logits.options());
  const Tensor weights =
      logits.masked_fill((rows - logits.argmax(2, true)).abs() > kPeakRows / kRowStride, -1e4).softmax(2);
  const Tensor marks_mm = expected_cell(weights) / logits.size(2) * depth_mm.unsqueeze(1);
  const Tensor between = squeeze_distance(1000 * (marks_mm.slice(1, 1, 2) - marks_mm.slice(1, 0, 1)));
  const Tensor embedding = project_->forward(torch::cat(
      {0.2 * weights.matmul(column).flatten(1), 0.5 * column.mean(1), 2 * between.detach(), marks_mm.detach()}, 1));
  const Tensor alone = estimate_(embedding);

  const Tensor seen = torch::rms_norm(microscope, {microscope.size(1)});
  const auto by_head = [](const Tensor& tokens) { return tokens.unflatten(2, {kHeads, -1}).transpose(1, 2); };
  const Tensor attention =
      (by_head(query_(seen).unsqueeze(1)).matmul(by_head(column).transpose(2, 3)) / column.size(2)).softmax(3);
  const Tensor attended = attention.matmul(by_head(column)).flatten(1);
  const Tensor fused = alone + fused_estimate_(fuse_->forward(torch::cat({0.2 * attended, embedding, seen}, 1)));

  // Each row of outputs is a jaw closure, a guess at the distance, trust in the rows instead, a spread and usability.
  const auto distance = [&](const Tensor& read) {
    return torch::lerp(read.slice(1, 1, 2), between, (read.slice(1, 2, 3) + 2).sigmoid());
  };
  const auto log_spread = [](const Tensor& read) { return read.slice(1, 3, 4) + kUsualLogSpread; };
  return {embedding, torch::cat({fused.slice(1, 0, 1), distance(fused)}, 1),
          logits,    torch::cat({log_spread(fused), alone.slice(1, 4, 5), distance(alone), log_spread(alone)}, 1),
          {},        kRowStride};
}

}  // namespace vitreo
