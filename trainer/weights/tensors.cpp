#include "trainer/weights/tensors.h"

#include <torch/torch.h>

#include <regex>

#include "core/error.h"
#include "core/text.h"

namespace vitreo {
namespace {

const Tensor& checked(const Tensors& tensors, const std::string& name, const std::vector<int64_t>& shape,
                      const fs::path& origin) {
  const auto found = tensors.find(name);
  if (found == tensors.end()) throw InputError("{}: lacks the tensor {:?}", origin, name);
  const auto fits = [](int64_t has, int64_t needs) { return needs == Adoption::kAny ? has > 0 : has == needs; };
  if (!std::ranges::equal(found->second.sizes(), shape, fits)) {
    throw InputError("{}: {:?} has the shape {}, but the model needs {}", origin, name, found->second.sizes().vec(),
                     shape);
  }
  return found->second;
}

[[noreturn]] void refuse_unused(const std::string& name, const fs::path& origin) {
  throw InputError("{}: has the tensor {:?}, which this model does not use", origin, name);
}

}  // namespace

Tensors state_of(const torch::nn::Module& module) {
  Tensors state;
  for (const auto& named : {module.named_parameters(), module.named_buffers()}) {
    for (const auto& item : named) state[item.key()] = item.value();
  }
  return state;
}

Tensors under(const Tensors& tensors, const std::string& prefix, const std::string& replacement) {
  Tensors found;
  for (const auto& [name, tensor] : tensors) {
    if (name.starts_with(prefix)) found[replacement + name.substr(prefix.size())] = tensor;
  }
  return found;
}

void load_tensors(const Tensors& targets, const Tensors& values, const fs::path& origin) {
  for (const auto& [name, value] : values) {
    if (!targets.contains(name)) refuse_unused(name, origin);
  }
  const torch::NoGradGuard no_gradients;
  for (const auto& [name, target] : targets) target.copy_(checked(values, name, target.sizes().vec(), origin));
}

Tensor Adoption::take(const std::string& name, const std::vector<int64_t>& shape) {
  Tensor tensor = checked(left_, name, shape, origin_).detach();
  left_.erase(name);
  return tensor;
}

Tensor Adoption::take_as_float(const std::string& name, const std::vector<int64_t>& shape) {
  const Tensor tensor = take(name, shape).to(torch::kFloat32);
  return tensor.contiguous(tensor.dim() == 4 ? torch::MemoryFormat::ChannelsLast : torch::MemoryFormat::Contiguous);
}

std::pair<torch::nn::Module*, std::string> Adoption::owner_of(const std::string& name) const {
  const auto steps = split(name, ".");
  torch::nn::Module* owner = module_;
  for (const std::string_view step : std::span(steps).first(steps.size() - 1)) {
    const std::string child(step);
    if (!owner->named_children().contains(child)) owner->register_module(child, std::make_shared<torch::nn::Module>());
    owner = owner->named_children()[child].get();
  }
  return {owner, std::string(steps.back())};
}

Tensor Adoption::parameter(const std::string& name, const std::vector<int64_t>& shape) {
  const auto [owner, leaf] = owner_of(name);
  return owner->register_parameter(leaf, take_as_float(name, shape));
}

Tensor Adoption::buffer(const std::string& name, const std::vector<int64_t>& shape) {
  const auto [owner, leaf] = owner_of(name);
  return owner->register_buffer(leaf, take_as_float(name, shape));
}

void Adoption::finish(const std::string& ignored) const {
  const std::regex pattern(ignored);
  for (const auto& [name, tensor] : left_) {
    if (name.size() > 1000 || !std::regex_match(name, pattern)) refuse_unused(name, origin_);
  }
}

}  // namespace vitreo
