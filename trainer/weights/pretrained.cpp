#include "trainer/weights/pretrained.h"

#include <torch/torch.h>

#include <regex>

#include "core/error.h"
#include "core/json_limits.h"
#include "data/remote/hub.h"
#include "trainer/weights/safetensors.h"
#include "trainer/weights/torch_file.h"

namespace vitreo {
namespace {

Tensors read_weights_file(const fs::path& path) {
  return path.extension() == ".safetensors" ? read_safetensors(path).tensors : read_torch_file(path);
}

Tensors read_shards(const ModelFiles& files, const fs::path& index) {
  const Json places = read_json(index).at("weight_map");
  Tensors tensors;
  for (const std::string& shard : std::set<std::string>(places.begin(), places.end()))
    tensors.merge(read_safetensors(files.get(shard)).tensors);
  return tensors;
}

Json optional_json(const ModelFiles& files, const std::string& file) {
  const auto path = files.find(file);
  return path ? read_json(*path) : Json::object();
}

void add_resnet(TensorFile& parts, const Tensors& resnet, const Json& preprocessing) {
  parts.tensors.merge(under(resnet, "", "image.resnet."));
  // Without a statement, ImageNet's.
  parts.tensors["image.mean"] = torch::tensor(preprocessing.value("mean", std::vector{0.485F, 0.456F, 0.406F}));
  parts.tensors["image.deviation"] = torch::tensor(preprocessing.value("std", std::vector{0.229F, 0.224F, 0.225F}));
}

void add_resnet(TensorFile& parts, const std::string& name) {
  if (fs::is_regular_file(name)) return add_resnet(parts, read_weights_file(name), Json::object());
  const ModelFiles files(name);
  const Json config = optional_json(files, "config.json");
  // Some of timm's variants have the same tensors as a plain ResNet, and compute something else with them.
  const std::string architecture = config.value("architecture", "resnet50").substr(0, 100);
  if (!std::regex_match(architecture, std::regex(R"((wide_)?resnex?t\d+(_\d+(x\d+d)?)?)")))
    throw InputError("{}: is a {}, not a plain ResNet, Wide ResNet or ResNeXt", name, architecture);
  add_resnet(parts, read_weights(files), config.value("pretrained_cfg", Json::object()));
}

Json vocabulary_of(const ModelFiles& files) {
  const auto path = files.find_any({"vocab.txt", "tokenizer.json"});
  if (!path) throw InputError("{}: has neither vocab.txt nor tokenizer.json", files.name());
  const std::string text = read_text(*path);
  if (path->extension() == ".txt") return lines_of(text);
  check_json_limits(text, *path, SIZE_MAX);
  const nlohmann::json ids = nlohmann::json::parse(text).at("model").at("vocab");
  Json tokens(ids.size(), "");
  for (const auto& [token, id] : ids.items()) tokens.at(id.get<size_t>()) = token;
  return tokens;
}

/// What `Bert` needs besides tensors. The defaults are those of the transformers library.
Json describe_bert(const ModelFiles& files, const std::string& name) {
  const Json config = read_json(files.get("config.json"));
  for (const auto& [key, usual] : {std::pair("model_type", "bert"), std::pair("hidden_act", "gelu"),
                                   std::pair("position_embedding_type", "absolute")}) {
    if (config.value(key, usual) != usual)
      throw InputError("{}: has {} {}, but BERT has {}", name, key, config[key].dump(), usual);
  }
  const Json tokenizer = optional_json(files, "tokenizer_config.json");
  const bool lowercase = tokenizer.value("do_lower_case", true);
  const Json strip_accents = tokenizer.value("strip_accents", Json());
  return {{"heads", config.at("num_attention_heads").get<int>()},
          {"epsilon", config.value("layer_norm_eps", 1e-12)},
          {"lowercase", lowercase},
          {"strip_accents", strip_accents.is_null() ? lowercase : strip_accents.get<bool>()},
          {"split_ideographs", tokenizer.value("tokenize_chinese_chars", true)},
          {"vocabulary", vocabulary_of(files)}};
}

/// Checkpoints name BERT's tensors with or without `bert.`, and older ones call a norm's weights gamma and beta.
void add_bert(TensorFile& parts, const Tensors& bert) {
  for (const auto& [stored, tensor] : bert) {
    std::string name = stored.starts_with("bert.") ? stored : "bert." + stored;
    if (name.ends_with(".gamma")) name.replace(name.size() - 5, 5, "weight");
    if (name.ends_with(".beta")) name.replace(name.size() - 4, 4, "bias");
    parts.tensors[name] = tensor;
  }
}

void add_peskavlp(TensorFile& parts, const ModelSettings& settings) {
  const Tensors all = read_weights_file(settings.peskavlp);
  const Tensors resnet = under(all, "backbone_img.model.");
  const Tensors bert = under(all, "backbone_text.model.");
  Tensors embedder = under(all, "backbone_img.global_embedder.", "image.project.");
  if (resnet.empty() || bert.empty() || embedder.size() != 2 || resnet.size() + bert.size() + 2 != all.size()) {
    throw InputError(
        "{}: is not a PeskaVLP checkpoint, which has backbone_img.model, backbone_img.global_embedder "
        "and backbone_text.model, and nothing else",
        settings.peskavlp);
  }
  if (const int64_t width = embedder.begin()->second.size(0); width != settings.embedding)
    throw InputError("model.embedding: must be {} for {}", width, settings.peskavlp);
  add_resnet(parts, resnet, Json::object());
  add_bert(parts, bert);
  parts.tensors.merge(embedder);
}

}  // namespace

Tensors read_weights(const ModelFiles& files) {
  const auto path = files.find_any({"model.safetensors", "model.safetensors.index.json", "pytorch_model.bin"});
  if (!path) throw InputError("{}: has neither model.safetensors nor pytorch_model.bin", files.name());
  return path->extension() == ".json" ? read_shards(files, *path) : read_weights_file(*path);
}

TensorFile read_pretrained(const ModelSettings& settings) {
  TensorFile parts;
  const bool whole = !settings.peskavlp.empty();
  if (whole && settings.text_weights.empty())
    throw InputError("model.peskavlp: needs model.text_weights too, for BERT's vocabulary");
  try {
    if (!settings.text_weights.empty()) {
      const ModelFiles files(settings.text_weights);
      parts.metadata["bert"] = describe_bert(files, settings.text_weights).dump();
      if (!whole) add_bert(parts, read_weights(files));
    }
    if (whole) add_peskavlp(parts, settings);
    if (!whole && !settings.image_weights.empty()) add_resnet(parts, settings.image_weights);
  } catch (const Json::exception& error) {
    throw InputError("the configuration of {} or {}: {}", settings.text_weights, settings.image_weights, error.what());
  }
  return parts;
}

}  // namespace vitreo
