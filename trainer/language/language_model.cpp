#include "trainer/language/language_model.h"

#include <torch/torch.h>

#include "core/error.h"
#include "data/remote/hub.h"
#include "trainer/weights/pretrained.h"

namespace vitreo {
namespace {

constexpr int64_t kSampledValues = 256;

/// Qwen2-VL's tensors have been published under two sets of names.
Tensors with_first_names(Tensors tensors) {
  for (const auto& [later, first] :
       {std::pair("model.language_model.", "model."), std::pair("model.visual.", "visual.")}) {
    Tensors renamed = under(tensors, later, first);
    std::erase_if(tensors, [&](const auto& entry) { return entry.first.starts_with(later); });
    tensors.merge(renamed);
  }
  return tensors;
}

std::string fingerprint_of(const Tensors& tensors) {
  std::string sample;
  for (const auto& [name, tensor] : tensors) {
    const Tensor some = tensor.flatten().slice(0, 0, kSampledValues).to(torch::kFloat32).contiguous();
    sample.append(name).append(static_cast<const char*>(some.const_data_ptr()), some.nbytes());
  }
  return sha256(sample);
}

}  // namespace

int64_t Dialogue::start_tokens() const {
  return std::ssize(before_video) + (video.defined() ? video.numel() / video.size(3) : 0) + std::ssize(after_video);
}

LanguageModel LanguageModel::read(const std::string& name, Arithmetic arithmetic) {
  const ModelFiles files(name);
  const Json config = read_json(files.get("config.json"));
  try {
    const std::string type = config.at("model_type");
    const bool sees = type == "qwen2_vl";
    if (!sees && type != "llama" && type != "qwen2")
      throw InputError("{}: is of type {:?}, and Vitreo has qwen2_vl, qwen2 and llama (as SmolLM2 is)", name, type);
    Json text_config = config;
    text_config.update(config.value("text_config", Json::object()));
    if (config.value("tie_word_embeddings", false)) text_config["tie_word_embeddings"] = true;
    BytePairs tokenizer(files.get("tokenizer.json"));

    Tensors tensors = with_first_names(read_weights(files));
    const std::string fingerprint = fingerprint_of(tensors);
    torch::nn::Module nobody;
    Adoption stored(nobody, std::move(tensors), name);
    LanguageModel model{std::move(tokenizer),
                        Transformer(stored, text_config, sees ? "model.language_model." : "model.", arithmetic),
                        {},
                        fingerprint};
    if (sees) {
      model.tower.emplace(stored, config.at("vision_config"), read_json(files.get("preprocessor_config.json")),
                          model.transformer.width(), arithmetic);
    }
    stored.finish(R"(.*\.rotary_emb\.inv_freq)");
    if (model.tokenizer.size() > model.transformer.vocabulary())
      throw InputError("{}: its tokenizer has more tokens than the model", name);
    const auto generation = files.find("generation_config.json");
    const Json stops = (generation ? read_json(*generation) : text_config).value("eos_token_id", Json());
    model.stops = {model.end_of_turn()};
    model.stops.append_range(stops);
    return model;
  } catch (const Json::exception& error) {
    throw InputError("{}: its configuration: {}", name, error.what());
  } catch (const std::out_of_range& error) {
    throw InputError("{}: its configuration: {}", name, error.what());
  }
}

/// Ends the turn before, if there is one.
void LanguageModel::add_turn(Ids& ids, const std::string& role, const std::string& text) const {
  if (!ids.empty()) {
    ids.push_back(end_of_turn());
    ids.append_range(tokenizer.encode("\n"));
  }
  ids.push_back(tokenizer.special("<|im_start|>"));
  ids.append_range(tokenizer.encode(role + '\n' + text));
}

Dialogue LanguageModel::begin(const std::string& system, const Tensor& video, const std::string& preamble) const {
  Dialogue dialogue{{}, video, {}, {}};
  add_turn(dialogue.before_video, "system", system);
  add_turn(dialogue.before_video, "user", "");
  if (tower && video.defined()) {
    dialogue.before_video.push_back(tokenizer.special("<|vision_start|>"));
    dialogue.after_video.push_back(tokenizer.special("<|vision_end|>"));
  }
  dialogue.after_video.append_range(tokenizer.encode(preamble));
  return dialogue;
}

void LanguageModel::add(Dialogue& dialogue, const std::string& question, const std::string& answer,
                        int64_t spare) const {
  Dialogue::Exchange exchange{tokenizer.encode(question), tokenizer.encode(answer)};
  if (exchange.question.empty()) throw InputError("the question is empty");
  add_turn(exchange.question, "assistant", "");
  if (!answer.empty()) exchange.answer.push_back(end_of_turn());
  const int64_t tokens = dialogue.start_tokens() + std::ssize(exchange.question) + std::ssize(exchange.answer) + spare;
  if (tokens > transformer.most_tokens()) {
    throw InputError(
        "the question {:?} takes {} tokens with its video and answer, and the model reads {}; shorten it, or "
        "lower vidlm.frames",
        question.substr(0, 60), tokens, transformer.most_tokens());
  }
  dialogue.exchanges.push_back(std::move(exchange));
}

}  // namespace vitreo
