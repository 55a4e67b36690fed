#include "trainer/language/vision_tower.h"

#include <fmt/format.h>
#include <torch/torch.h>

#include "trainer/language/rotary.h"
#include "trainer/models/device.h"

namespace vitreo {
namespace {

constexpr double kRotaryBase = 10000;
constexpr double kQuickGelu = 1.702;

}  // namespace

Tensor VisionTower::Norm::operator()(const Tensor& x) const {
  return torch::layer_norm(x, {x.size(-1)}, scale, shift, 1e-6);
}

VisionTower::VisionTower(Adoption& stored, const Json& config, const Json& preprocessing, int64_t outputs,
                         Arithmetic arithmetic)
    : arithmetic_(arithmetic),
      patch_px_(config.value("patch_size", 14)),
      merged_(config.value("spatial_merge_size", 2)),
      frames_together_(config.value("temporal_patch_size", 2)),
      heads_(config.value("num_heads", 16)) {
  const int64_t width = config.value("embed_dim", 1280);
  const auto inner = static_cast<int64_t>(static_cast<double>(width) * config.value("mlp_ratio", 4.0));
  if (config.value("hidden_act", "quick_gelu") != "quick_gelu" || heads_ < 1 || width % (4 * heads_) != 0 ||
      merged_ < 1)
    throw std::out_of_range("the vision tower must have quick_gelu, and heads of a width that four divides");
  const auto colours = [&](const char* key) {
    return 255 * torch::tensor(preprocessing.at(key).get<std::vector<float>>()).view({3, 1, 1}).to(arithmetic.device);
  };
  mean_ = colours("image_mean");
  deviation_ = colours("image_std");
  const auto linear = [&](const std::string& name, int64_t out, int64_t in) {
    return FrozenLinear(stored, {{"visual." + name, out}}, in, arithmetic);
  };
  const auto norm = [&](const std::string& name) {
    const auto take = [&](const char* part) {
      return stored.take("visual." + name + part, {width}).to(arithmetic.device, torch::kFloat32);
    };
    return Norm{take(".weight"), take(".bias")};
  };
  patches_ = FrozenLinear(
      stored.take("visual.patch_embed.proj.weight", {width, 3, frames_together_, patch_px_, patch_px_}).flatten(1),
      arithmetic);
  for (int i = 0; i < config.value("depth", 32); ++i) {
    const std::string block = fmt::format("blocks.{}.", i);
    blocks_.push_back({norm(block + "norm1"), norm(block + "norm2"), linear(block + "attn.qkv", 3 * width, width),
                       linear(block + "attn.proj", width, width), linear(block + "mlp.fc1", inner, width),
                       linear(block + "mlp.fc2", width, inner)});
  }
  last_norm_ = norm("merger.ln_q");
  const int64_t together = merged_ * merged_ * width;
  merge_up_ = linear("merger.mlp.0", together, together);
  merge_down_ = linear("merger.mlp.2", outputs, together);
}

/// [frame, 3, row, column], with whole values from 0 to 255.
Tensor VisionTower::resized(const Tensor& frames, int64_t most_pixels) const {
  const auto token_px = static_cast<double>(patch_px_ * merged_);
  const auto sides = [&](const auto& to_tokens) {
    const auto side = [&](int axis) {
      return std::llround(token_px * std::max(to_tokens(static_cast<double>(frames.size(axis)) / token_px), 1.0));
    };
    return std::array<int64_t, 2>{side(1), side(2)};
  };
  auto size = sides([](double tokens) { return std::nearbyint(tokens); });
  const double excess =
      std::sqrt(static_cast<double>(frames.size(1) * frames.size(2)) / static_cast<double>(most_pixels));
  // Rounding must not take a row from a frame that shrinks to just the limit.
  if (size[0] * size[1] > most_pixels) size = sides([&](double tokens) { return std::floor(tokens / excess + 1e-9); });
  const Tensor planes = frames.permute({0, 3, 1, 2});
  if (!uses_gpu_code_path(frames.device())) return torch::_upsample_bicubic2d_aa(planes, size, false);
  // CUDA has no kernel for bytes.
  return torch::_upsample_bicubic2d_aa(planes.to(torch::kFloat32), size, false).round_().clamp_(0, 255);
}

Tensor VisionTower::operator()(const Tensor& frames, int64_t most_pixels) const {
  const Tensor pixels = (resized(frames, most_pixels).to(arithmetic_.device, torch::kFloat32) - mean_) / deviation_;
  const int64_t steps = pixels.size(0) / frames_together_;
  const int64_t rows = pixels.size(2) / patch_px_ / merged_;
  const int64_t columns = pixels.size(3) / patch_px_ / merged_;
  // The patches that will be merged lie side by side.
  Tensor x =
      patches_(pixels.reshape({steps, frames_together_, 3, rows, merged_, patch_px_, columns, merged_, patch_px_})
                   .permute({0, 3, 6, 4, 7, 2, 1, 5, 8})
                   .flatten(5)
                   .flatten(0, 4));
  const int64_t head_width = x.size(1) / heads_;
  const Tensor places = torch::cartesian_prod({torch::arange(rows * merged_), torch::arange(columns * merged_)})
                            .view({rows, merged_, columns, merged_, 2})
                            .transpose(1, 2)
                            .reshape({-1, 2, 1});
  const Rotary rotary((places * Rotary::frequencies(head_width / 2, kRotaryBase)).flatten(1).to(x.device()));
  for (const Block& block : blocks_) {
    const auto parts =
        block.query_key_value(block.attention_norm(x)).view({steps, -1, 3, heads_, head_width}).unbind(2);
    const auto by_head = [&](const Tensor& part) { return part.transpose(1, 2).to(arithmetic_.type); };
    const Tensor attended =
        torch::scaled_dot_product_attention(by_head(rotary(parts[0])), by_head(rotary(parts[1])), by_head(parts[2]));
    x = x + block.attended(attended.transpose(1, 2).reshape(x.sizes()).to(torch::kFloat32));
    const Tensor inner = block.up(block.perceptron_norm(x));
    x = x + block.down(inner * (kQuickGelu * inner).sigmoid());
  }
  return merge_down_(torch::gelu(merge_up_(last_norm_(x).view({steps * rows * columns, -1}))))
      .view({steps, rows, columns, -1});
}

}  // namespace vitreo
