#include "trainer/models/resnet.h"

#include <torch/torch.h>

#include "core/error.h"
#include "trainer/models/device.h"

namespace vitreo {
namespace {

constexpr int64_t kAny = Adoption::kAny;

std::vector<float> floats_of(const Tensor& values) {
  const Tensor plain = values.contiguous();
  return {plain.data_ptr<float>(), plain.data_ptr<float>() + plain.numel()};
}

}  // namespace

ResNet::Unit ResNet::adopt(Adoption& stored, const std::string& convolution, const std::string& norm, int64_t channels,
                           int64_t stride) {
  const Tensor weight = stored.parameter(convolution + ".weight", {kAny, kAny, kAny, kAny});
  fits_cpu_convolution_ &= weight.size(1) == channels && weight.size(2) == weight.size(3) && weight.size(2) % 2 == 1 &&
                           CpuConvolution::can_run(weight.size(0));
  const std::vector<int64_t> each = {weight.size(0)};
  return {weight,
          {stored.parameter(norm + ".weight", each), stored.parameter(norm + ".bias", each),
           stored.buffer(norm + ".running_mean", each), stored.buffer(norm + ".running_var", each)},
          stride,
          std::max<int64_t>(channels / weight.size(1), 1)};
}

ResNet::ResNet(Tensors tensors, const std::string& origin) {
  Adoption stored(*this, std::move(tensors), origin);
  stem_ = adopt(stored, "conv1", "bn1", 3, 2);
  int64_t channels = stem_.weight.size(0);
  for (int layer = 1; layer <= 4; ++layer) {
    for (int index = 0; index == 0 || stored.has(fmt::format("layer{}.{}.conv1.weight", layer, index)); ++index) {
      const std::string name = fmt::format("layer{}.{}.", layer, index);
      const int64_t stride = layer > 1 && index == 0 ? 2 : 1;
      const int units = stored.has(name + "conv3.weight") ? 3 : 2;
      const int64_t entering = channels;
      Block& block = blocks_.emplace_back();
      if (stride > 1 || stored.has(name + "downsample.0.weight"))
        block.shortcut = adopt(stored, name + "downsample.0", name + "downsample.1", channels, stride);
      for (int unit = 1; unit <= units; ++unit) {
        // The stride is on the first 3x3 convolution.
        block.path.push_back(adopt(stored, fmt::format("{}conv{}", name, unit), fmt::format("{}bn{}", name, unit),
                                   channels, unit == units - 1 ? stride : 1));
        channels = block.path.back().weight.size(0);
      }
      if (channels != (block.shortcut ? block.shortcut->weight.size(0) : entering))
        throw InputError("{}: the shortcut of {} does not fit the block", origin, name);
    }
  }
  stored.finish(R"(fc\.(weight|bias)|.*\.num_batches_tracked)");
}

void ResNet::train(bool on) {
  folded_.clear();
  Module::train(on);
}

template <class Map, class Apply, class Pool>
Map ResNet::walk(const Map& images, const Apply& apply, const Pool& pool) const {
  Map x = pool(apply(stem_, images, true, nullptr));
  for (const Block& block : blocks_) {
    const Map shortcut = block.shortcut ? apply(*block.shortcut, x, false, nullptr) : x;
    for (const Unit& unit : block.path) x = apply(unit, x, true, &unit == &block.path.back() ? &shortcut : nullptr);
  }
  return x;
}

int64_t ResNet::count_saved_values(int64_t side_px) const {
  int64_t count = 3 * side_px * side_px;
  // Batch norm keeps the convolution's output, and a ReLU its own.
  const auto apply = [&](const Unit& unit, int64_t side, bool relu, const int64_t* /*shortcut*/) {
    const int64_t output_side = (side + unit.stride - 1) / unit.stride;
    count += (relu ? 2 : 1) * unit.weight.size(0) * output_side * output_side;
    return output_side;
  };
  // Pooling keeps its output and indices of 8 bytes.
  const auto pool = [&](int64_t side) {
    const int64_t output_side = (side + 1) / 2;
    count += 5 * stem_.weight.size(0) * output_side * output_side;
    return output_side;
  };
  walk(side_px, apply, pool);
  return count;
}

Tensor ResNet::infer_on_cpu(const Tensor& image) {
  const std::scoped_lock lock(folded_mutex_);
  const auto apply = [&](const Unit& unit, const FeatureMap& x, bool relu, const FeatureMap* shortcut) {
    if (!folded_.contains(&unit)) {
      const Tensor gain = unit.norm.scale * (unit.norm.variance + kNormEpsilon).rsqrt();
      folded_.try_emplace(&unit, floats_of(unit.weight.permute({0, 2, 3, 1}) * gain.view({-1, 1, 1, 1})),
                          floats_of(unit.norm.shift - gain * unit.norm.mean), unit.weight.size(2), unit.stride);
    }
    return folded_.at(&unit).run(x, relu, shortcut);
  };
  const auto view_of = [](const FeatureMap& map) {
    return torch::from_blob(map.values.get(), {map.rows, map.columns, map.channels});
  };
  const FeatureMap input(image.size(1), image.size(2), image.size(0));
  view_of(input).copy_(image.permute({1, 2, 0}));
  return view_of(walk(input, apply, max_pool)).flatten(0, 1).mean(0);
}

Tensor ResNet::forward(const Tensor& images) {
  if (fits_cpu_convolution_ && !uses_gpu_code_path(images.device()) && !is_training() &&
      !torch::GradMode::is_enabled()) {
    std::vector<Tensor> features = images.unbind(0);
    for (Tensor& each : features) each = infer_on_cpu(each);
    return torch::stack(features);
  }
  const auto apply = [&](const Unit& unit, const Tensor& x, bool relu, const Tensor* shortcut) {
    const Tensor convolved = torch::conv2d(x, unit.weight, {}, unit.stride, unit.weight.size(2) / 2, 1, unit.groups);
    return normalise(convolved, unit.norm, is_training(), relu, shortcut != nullptr ? *shortcut : Tensor());
  };
  return walk(images, apply, [](const Tensor& x) { return torch::max_pool2d(x, 3, 2, 1); })
      .mean({2, 3}, false, torch::kFloat32);
}

ResNetEncoder::ResNetEncoder(const Tensors& parts, const Recipe& recipe, const std::string& origin)
    : precision_(recipe.precision),
      resnet_(register_module("resnet", std::make_shared<ResNet>(under(parts, "resnet."), origin))),
      project_(register_module("project", torch::nn::Linear(resnet_->width(), recipe.model.embedding))),
      estimate_(register_module("estimate", torch::nn::Linear(recipe.model.embedding, 2))) {
  Adoption stored(*this, parts, origin);
  mean_ = stored.buffer("mean", {3});
  deviation_ = stored.buffer("deviation", {3});
  if (stored.has("project.weight")) load_tensors(state_of(*project_), under(parts, "project."), origin);
}

int64_t ResNetEncoder::estimate_activation_bytes(int64_t side_px, torch::Device device) const {
  return resnet_->count_saved_values(side_px) * (uses_bf16(precision_, device) ? 2 : 4);
}

Tensor ResNetEncoder::pooled(const Tensor& images) {
  // Whole rows at a time, since LibTorch is slow to broadcast over three channels.
  const int64_t columns = images.size(3);
  const Tensor rows = torch::addcmul((-mean_ / deviation_).repeat(columns), images.permute({0, 2, 3, 1}).flatten(2),
                                     deviation_.reciprocal().repeat(columns));
  const AutocastGuard half(precision_, images.device());
  return resnet_->forward(rows.unflatten(2, {columns, 3}).permute({0, 3, 1, 2}));
}

EncoderOutput ResNetEncoder::forward(const Tensor& images, const Tensor& /*gaze*/) {
  const Tensor embedding = project_(pooled(images));
  return {embedding, estimate_(embedding), {}};
}

}  // namespace vitreo
