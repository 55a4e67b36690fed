#include "trainer/language/lora.h"

#include <torch/torch.h>

#include "core/error.h"
#include "trainer/weights/safetensors.h"

namespace vitreo {
namespace {

constexpr const char* kConfig = "adapter_config.json";

std::string tensor_name(const LayerShape& layer, char half) {
  return fmt::format("base_model.model.{}.lora_{}.weight", layer.name, half);
}

}  // namespace

Adapter::Adapter(const std::vector<LayerShape>& layers, int64_t rank, double alpha, Key key)
    : scale_(alpha / static_cast<double>(rank)) {
  torch::manual_seed(key.bits());
  Tensors tensors;
  for (const LayerShape& layer : layers) {
    tensors[tensor_name(layer, 'A')] = (2 * torch::rand({rank, layer.inputs}) - 1) / std::sqrt(layer.inputs);
    tensors[tensor_name(layer, 'B')] = torch::zeros({layer.outputs, rank});
  }
  adopt(layers, rank, std::move(tensors), "a new adapter");
}

Adapter::Adapter(const std::vector<LayerShape>& layers, const fs::path& folder) {
  const Json config = read_json(folder / kConfig);
  if (!config.is_object() || !config.value("r", Json()).is_number_unsigned() ||
      !config.value("lora_alpha", Json()).is_number())
    throw InputError("{}: lacks the numbers r and lora_alpha", folder / kConfig);
  scale_ = config["lora_alpha"].get<double>() / config["r"].get<double>();
  adopt(layers, config["r"], read_safetensors(folder / kAdapterWeights).tensors, folder / kAdapterWeights);
}

void Adapter::adopt(const std::vector<LayerShape>& layers, int64_t rank, Tensors tensors, const std::string& origin) {
  Adoption stored(*this, std::move(tensors), origin);
  for (const LayerShape& layer : layers) {
    pairs_.push_back({stored.parameter(tensor_name(layer, 'A'), {rank, layer.inputs}),
                      stored.parameter(tensor_name(layer, 'B'), {layer.outputs, rank})});
  }
  stored.finish("");
}

Adapter::Pair joined_pair(const Adapters& adapters, size_t layer) {
  std::vector<Tensor> downs;
  std::vector<Tensor> ups;
  for (const auto& adapter : adapters) {
    const auto [down, up] = adapter->pair(layer);
    downs.push_back(down);
    ups.push_back(up);
  }
  return {torch::cat(downs), torch::cat(ups, 1)};
}

void write_adapters(const Adapters& adapters, const std::vector<LayerShape>& layers, const std::string& base_model,
                    const fs::path& folder) {
  TensorFile file{{}, {{"format", "pt"}}};
  std::set<std::string> targets;
  for (size_t i = 0; i < layers.size(); ++i) {
    const auto [down, up] = joined_pair(adapters, i);
    file.tensors.insert({{tensor_name(layers[i], 'A'), down}, {tensor_name(layers[i], 'B'), up}});
    targets.insert(layers[i].name.substr(layers[i].name.rfind('.') + 1));
  }
  const int64_t rank = file.tensors.at(tensor_name(layers[0], 'A')).size(0);
  fs::create_directories(folder);
  write_safetensors(folder / kAdapterWeights, file);
  write_json(folder / kConfig, {{"peft_type", "LORA"},
                                {"task_type", "CAUSAL_LM"},
                                {"base_model_name_or_path", base_model},
                                {"r", rank},
                                {"lora_alpha", rank},
                                {"target_modules", targets}});
}

}  // namespace vitreo
