#include "trainer/language/transformer.h"

#include <fmt/format.h>
#include <torch/torch.h>

#include "trainer/models/device.h"

namespace vitreo {
namespace {

constexpr int64_t kSpareTokens = 256;

int64_t positive(const Json& value) {
  if (!value.is_number_unsigned() || value < 1 || value > 100'000'000)
    throw std::out_of_range(value.dump() + " is no size");
  return value;
}

/// Adds keys and values, as [(key, value), head, token, channel], to the `known` ones, and returns them all.
Tensor remember(Tensor& room, int64_t known, const Tensor& added) {
  const int64_t tokens = known + added.size(2);
  if (!room.defined() || room.size(2) < tokens) {
    const Tensor earlier =
        std::exchange(room, added.new_empty({2, added.size(1), tokens + kSpareTokens, added.size(3)}));
    if (known > 0) room.narrow(2, 0, known).copy_(earlier.narrow(2, 0, known));
  }
  room.narrow(2, known, added.size(2)).copy_(added);
  return room.narrow(2, 0, tokens);
}

}  // namespace

Transformer::Transformer(Adoption& stored, const Json& config, const std::string& prefix, Arithmetic arithmetic)
    : arithmetic_(arithmetic),
      heads_(positive(config.at("num_attention_heads"))),
      key_heads_(positive(config.value("num_key_value_heads", config["num_attention_heads"]))),
      most_tokens_(positive(config.at("max_position_embeddings"))),
      epsilon_(config.at("rms_norm_eps")) {
  const int64_t width = positive(config.at("hidden_size"));
  const int64_t inner = positive(config.at("intermediate_size"));
  const int64_t head_width = config.value("head_dim", Json()).is_null() ? width / heads_ : positive(config["head_dim"]);
  if (config.value("hidden_act", "silu") != "silu" || config.value("use_sliding_window", false) ||
      heads_ % key_heads_ != 0)
    throw std::out_of_range("only SiLU, full attention and equal groups of heads are built");
  const int64_t words = positive(config.at("vocab_size"));
  const FrozenLinear table(stored, {{"model.embed_tokens", words}}, width, arithmetic);
  table_ = table.weight();
  head_ = config.value("tie_word_embeddings", false) && !stored.has("lm_head.weight")
              ? table
              : FrozenLinear(stored, {{"lm_head", words}}, width, arithmetic);
  const auto norm = [&](const std::string& name) {
    return stored.take("model." + name + ".weight", {width}).to(device(), torch::kFloat32);
  };
  last_norm_ = norm("norm");
  for (int64_t i = 0; i < positive(config.at("num_hidden_layers")); ++i) {
    const std::string block = fmt::format("layers.{}.", i);
    const auto part = [&](std::vector<std::pair<std::string, int64_t>> layers, int64_t inputs) {
      for (auto& [name, outputs] : layers) {
        shapes_.push_back({fmt::format("{}{}{}_proj", prefix, block, name), outputs, inputs});
        name = fmt::format("model.{}{}_proj", block, name);
      }
      layers_in_part_.push_back(layers.size());
      return FrozenLinear(stored, layers, inputs, arithmetic);
    };
    const int64_t keys = key_heads_ * head_width;
    blocks_.push_back(
        {norm(block + "input_layernorm"),
         norm(block + "post_attention_layernorm"),
         {part({{"self_attn.q", heads_ * head_width}, {"self_attn.k", keys}, {"self_attn.v", keys}}, width),
          part({{"self_attn.o", width}}, heads_ * head_width), part({{"mlp.gate", inner}, {"mlp.up", inner}}, width),
          part({{"mlp.down", width}}, inner)}});
  }
  read_rotary(config, head_width);
}

/// M-RoPE gives the fastest channels to time, the next to the row, and the slowest to the column.
void Transformer::read_rotary(const Json& config, int64_t head_width) {
  Json rope = {{"rope_theta", config.value("rope_theta", 10000.0)}};
  for (const char* key : {"rope_scaling", "rope_parameters"}) {
    if (config.value(key, Json()).is_object()) rope.update(config[key]);
  }
  const std::string type = rope.value("rope_type", rope.value("type", "default"));
  if (type != "default" && type != "mrope") throw std::out_of_range("RoPE of type " + type + " is not built");
  places_video_ = rope.contains("mrope_section");
  const auto sections = rope.value("mrope_section", std::vector<int64_t>{head_width / 2, 0, 0});
  const Tensor axes = torch::arange(3).repeat_interleave(torch::tensor(sections));
  frequencies_ = (torch::one_hot(axes, 3).t() * Rotary::frequencies(head_width, rope["rope_theta"])).to(device());
}

Transformer::Tuning Transformer::tuning(const Adapters& adapters) const {
  Tuning tuning;
  size_t layer = 0;
  for (const size_t count : adapters.empty() ? std::vector<size_t>() : layers_in_part_) {
    std::vector<Tensor> downs(count);
    std::vector<Tensor> ups(count);
    for (size_t i = 0; i < count; ++i) {
      const auto [down, up] = joined_pair(adapters, layer++);
      downs[i] = down.t();
      ups[i] = up.t();
    }
    tuning.push_back({torch::cat(downs, 1), torch::block_diag(ups)});
  }
  return tuning;
}

Tensor Transformer::embed(const Tensor& ids) const {
  return table_.index_select(0, copy_to_device_async(device(), ids)).to(torch::kFloat32);
}

Tensor Transformer::normalised(const Tensor& x, const Tensor& scale) const {
  return torch::rms_norm(x, {x.size(1)}, scale, epsilon_);
}

Transformer::Setting Transformer::setting_of(const Input& input, const Tuning& tuning, Recall* recall) const {
  const Tensor angles = (copy_to_device_async(device(), input.positions).unsqueeze(2) * frequencies_).sum(1);
  return {Rotary(angles), torch::where(copy_to_device_async(device(), input.sees), 0.0, -INFINITY).to(arithmetic_.type),
          &tuning, recall};
}

Tensor Transformer::attend(const Tensor& projected, size_t block, const Setting& setting) const {
  const int64_t tokens = projected.size(0);
  const auto heads = projected.view({tokens, heads_ + 2 * key_heads_, -1}).split({heads_ + key_heads_, key_heads_}, 1);
  const auto turned = setting.rotary(heads[0]).split({heads_, key_heads_}, 1);
  Tensor known = torch::stack({turned[1], heads[1]}).transpose(1, 2).to(arithmetic_.type);
  if (Recall* recall = setting.recall) known = remember(recall->layers[block], recall->tokens, known);
  // Each group of heads is a batch of its own, in which they share their keys and values. CUDA needs a copy, as its
  // kernel can misread the mask when heads share memory.
  const Tensor queries = turned[0].unflatten(1, {key_heads_, -1}).permute({1, 2, 0, 3}).to(arithmetic_.type);
  const Tensor each = known.unsqueeze(2).expand({-1, -1, queries.size(1), -1, -1});
  const auto shared = (each.is_cpu() ? each : each.contiguous()).unbind(0);
  return torch::scaled_dot_product_attention(queries, shared[0], shared[1], setting.mask)
      .permute({2, 0, 1, 3})
      .reshape({tokens, -1})
      .to(torch::kFloat32);
}

Tensor Transformer::run_block(const Tensor& x, size_t block, const Setting& setting) const {
  const auto project = [&](Part part, const Tensor& input) {
    Tensor out = blocks_[block].parts.at(part)(input);
    if (setting.tuning->empty()) return out;
    const auto& [down, up] = (*setting.tuning)[kParts * block + part];
    return out.addmm_(input.mm(down), up);
  };
  const Tensor attended = attend(project(kQueryKeyValue, normalised(x, blocks_[block].attention_norm)), block, setting);
  const Tensor middle = x + project(kAttended, attended);
  const auto gate_and_up = project(kGateUp, normalised(middle, blocks_[block].perceptron_norm)).chunk(2, 1);
  return middle + project(kDown, torch::silu(gate_and_up[0]) * gate_and_up[1]);
}

Tensor Transformer::forward(const Input& input, const Tuning& tuning, Recall* recall) const {
  const Setting setting = setting_of(input, tuning, recall);
  if (recall != nullptr) recall->layers.resize(blocks_.size());
  Tensor x = input.embeddings;
  for (size_t block = 0; block < blocks_.size(); ++block) x = run_block(x, block, setting);
  if (recall != nullptr) recall->tokens += x.size(0);
  return x;
}

Transformer::Tape Transformer::record(const Input& input, const Tuning& tuning) const {
  const torch::NoGradGuard no_gradients;
  const Setting setting = setting_of(input, tuning, nullptr);
  Tape tape{{}, input.embeddings.detach()};
  for (size_t block = 0; block < blocks_.size(); ++block)
    tape.inputs.push_back(std::exchange(tape.output, run_block(tape.output, block, setting)));
  tape.output.requires_grad_();
  return tape;
}

void Transformer::backward(const Tape& tape, const Input& input, const Tuning& tuning) const {
  const Setting setting = setting_of(input, tuning, nullptr);
  Tensor gradient = tape.output.grad();
  for (size_t block = blocks_.size(); block-- > 0;) {
    const Tensor x = tape.inputs[block].detach().requires_grad_();
    run_block(x, block, setting).backward(gradient);
    gradient = x.grad();
  }
  if (input.embeddings.requires_grad()) input.embeddings.backward(gradient);
}

Tensor Transformer::logits(const Tensor& outputs) const { return head_(normalised(outputs, last_norm_)); }

}  // namespace vitreo
