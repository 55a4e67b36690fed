// trainer_probe WHAT IN OUT [KEY=VALUE]...: runs one part of the `paper` recipe on the tensors of a safetensors file.
#include <fmt/format.h>
#include <torch/torch.h>

#include "core/log.h"
#include "trainer/language/pack.h"
#include "trainer/models/bert.h"
#include "trainer/models/model.h"
#include "trainer/models/resnet.h"
#include "trainer/tasks/losses.h"
#include "trainer/tasks/text_losses.h"
#include "trainer/vidlm/surgvidlm.h"
#include "trainer/weights/pretrained.h"
#include "trainer/weights/safetensors.h"

namespace vitreo {
namespace {

Tensors encoders(const TensorFile& in, const Recipe& recipe) {
  const torch::NoGradGuard no_gradients;
  Model model(recipe, 5, read_pretrained(recipe.model), Key());
  model.eval();
  Tensors out = {{"image", model.image->forward(in.tensors.at("images"), {}).embedding}};
  out["resnet"] = model.image->named_children()["resnet"]->as<ResNet>()->forward(in.tensors.at("images"));
  const auto texts = Json::parse(in.metadata.at("texts")).get<std::vector<std::string>>();
  const Bert& bert = *model.named_children()["bert"]->as<Bert>();
  for (size_t i = 0; i < texts.size(); ++i) {
    const std::vector<int64_t> ids = bert.tokenize(texts[i]).at(0);
    out[fmt::format("ids{}", i)] = torch::tensor(ids);
    if (i < 4) out[fmt::format("states{}", i)] = bert.hidden_states(ids);
  }
  out["text"] = model.text->forward({texts[0]});
  return out;
}

/// The logits of a prompt, the greedy answer and how long that took, and the tokens of some texts.
Tensors chat(const TensorFile& in, const Recipe& recipe) {
  const torch::NoGradGuard no_gradients;
  const VidlmSettings& settings = recipe.vidlm;
  const LanguageModel model = read_language_model(recipe);
  const Transformer& transformer = model.transformer;
  Adapters adapters;
  if (const std::string& folder = in.metadata.at("adapter"); !folder.empty())
    adapters.push_back(std::make_shared<Adapter>(transformer.layers(), folder));
  const int64_t most_pixels = int64_t{settings.frame_px} * settings.frame_px;
  std::array dialogue = {
      model.begin(settings.system, model.tower ? (*model.tower)(in.tensors.at("frames"), most_pixels) : Tensor(), "")};
  model.add(dialogue[0], in.metadata.at("question"), "");
  Tensors out = {{"logits", transformer.logits(transformer.forward(Pack(transformer, dialogue).take(),
                                                                   transformer.tuning(adapters)))}};
  const Stopwatch watch;
  out["said"] = torch::tensor(generate(model, adapters, dialogue, settings.answer_tokens, 1)[0], torch::kLong);
  out["seconds"] = torch::tensor(watch.seconds());
  const Json texts = Json::parse(in.metadata.at("texts"));
  for (size_t i = 0; i < texts.size(); ++i)
    out[fmt::format("ids{}", i)] = torch::tensor(model.tokenizer.encode(texts[i].get<std::string>()), torch::kLong);
  return out;
}

/// The loss, and its gradient for every tensor that can have one.
Tensors differentiate(const Tensors& tensors, const std::function<Tensor()>& loss) {
  for (const auto& [name, tensor] : tensors) tensor.requires_grad_(tensor.is_floating_point());
  Tensors out = {{"loss", loss()}};
  out["loss"].backward();
  for (const auto& [name, tensor] : tensors) {
    if (tensor.grad().defined()) out[name] = tensor.grad();
  }
  return out;
}

Tensors level(const Tensors& in, Level level, const Recipe& recipe) {
  return differentiate(in, [&] {
    const int64_t* owners = in.at("owners").data_ptr<int64_t>();
    Tensor total = torch::zeros({}, torch::kFloat64);
    for (const auto& [name, value] : text_losses({level,
                                                  in.at("frames"),
                                                  in.at("parents"),
                                                  in.at("children"),
                                                  in.at("owners"),
                                                  {owners, owners + in.at("owners").numel()}},
                                                 recipe.stage_a.order))
      total = total + value;
    return total;
  });
}

Tensors temporal(const Tensors& in, Sight sight, const Recipe& recipe) {
  const Tensor& features = in.at("features");
  TemporalModel model(recipe.model, features.size(1), 5, sight);
  model.to(torch::kFloat64);
  model.eval();
  for (const auto& [name, tensor] : under(in, "model."))
    load_tensors({{name, state_of(model).at(name)}}, {{name, tensor}}, "in");
  return differentiate(under(state_of(model), "", "model."), [&] {
    const Tensor present = torch::ones_like(features.slice(1, 0, 1));
    return segmentation_loss(model.forward(features, present).phase_logits, in.at("phases"), present);
  });
}

Tensors probe(const std::string& what, const TensorFile& in, const Recipe& recipe) {
  const Tensors& given = in.tensors;
  if (const auto chosen = from_name<Level>(what)) return level(given, *chosen, recipe);
  if (const auto sight = from_name<Sight>(what)) return temporal(given, *sight, recipe);
  if (what == "chat") return chat(in, recipe);
  if (what == "encoders") return encoders(in, recipe);
  return differentiate(given,
                       [&] { return triplet_loss(given.at("anchors"), given.at("positives"), given.at("negatives")); });
}

}  // namespace
}  // namespace vitreo

int main(int argc, char** argv) {
  using namespace vitreo;
  const std::vector<std::string> words(argv, argv + argc);
  const auto recipe = draw_settings<Recipe>(load_recipe({"paper", {words.begin() + 4, words.end()}}), Key());
  write_safetensors(words.at(3), {probe(words.at(1), read_safetensors(words.at(2)), recipe), {{"format", "pt"}}});
}
