#pragma once

#include <torch/nn/module.h>

#include <map>

#include "core/files.h"

namespace vitreo {

using torch::Tensor;
using Tensors = std::map<std::string, Tensor>;

struct TensorFile {
  Tensors tensors;
  std::map<std::string, std::string> metadata;
};

/// A module's parameters and buffers, sharing their memory.
Tensors state_of(const torch::nn::Module& module);

/// The tensors whose names start with `prefix`, with `replacement` in its place.
Tensors under(const Tensors& tensors, const std::string& prefix, const std::string& replacement = "");

/// Copies values into `targets`. A tensor that is missing, unused or of another shape is an InputError.
void load_tensors(const Tensors& targets, const Tensors& values, const fs::path& origin);

/// Gives stored tensors, under their stored names, to a module that takes its shape from them.
class Adoption {
 public:
  /// Stands for any length in a shape.
  static constexpr int64_t kAny = -1;

  Adoption(torch::nn::Module& module, Tensors tensors, std::string origin)
      : module_(&module), left_(std::move(tensors)), origin_(std::move(origin)) {}

  bool has(const std::string& name) const { return left_.contains(name); }

  /// A missing tensor, or one of another shape, is an InputError.
  Tensor parameter(const std::string& name, const std::vector<int64_t>& shape);
  Tensor buffer(const std::string& name, const std::vector<int64_t>& shape);

  /// As it is stored, and not for the module to keep.
  Tensor take(const std::string& name, const std::vector<int64_t>& shape);

  /// A tensor that is left over is an InputError, unless its name matches the regular expression.
  void finish(const std::string& ignored) const;

 private:
  Tensor take_as_float(const std::string& name, const std::vector<int64_t>& shape);
  std::pair<torch::nn::Module*, std::string> owner_of(const std::string& name) const;

  torch::nn::Module* module_;
  Tensors left_;
  std::string origin_;
};

}  // namespace vitreo
