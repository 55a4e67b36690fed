#include <torch/torch.h>

#include "tests/support/awkward_text.h"
#include "tests/support/scratch.h"
#include "trainer/language/conversation.h"
#include "trainer/language/pack.h"
#include "trainer/vidlm/surgvidlm.h"
#include "trainer/weights/safetensors.h"

namespace vitreo {
namespace {

const fs::path kLanguageModels = "tests/fixtures/language";
const Arithmetic kExact{torch::kCPU, torch::kFloat32};

double gap(const Tensor& a, const Tensor& b) { return (a - b).abs().max().item<double>(); }

class Language : public testing::TestWithParam<std::string> {
 protected:
  Dialogue asking(const std::vector<std::string>& questions, const std::string& answer = "") const {
    const Tensor video = model.tower ? (*model.tower)(expected.tensors.at("frames"), int64_t{72} * 72) : Tensor();
    Dialogue dialogue = model.begin("You explain surgery.", video, "");
    for (const std::string& question : questions) model.add(dialogue, question, answer);
    return dialogue;
  }

  Tensor last_logits(const Adapters& adapters) const {
    const Transformer& transformer = model.transformer;
    const Transformer::Input input = Pack(transformer, std::array{asking({"Which dye is used?"})}).take();
    return transformer.logits(transformer.forward(input, transformer.tuning(adapters)).slice(0, -4));
  }

  std::shared_ptr<Adapter> random_adapter(uint64_t seed) const {
    auto adapter = std::make_shared<Adapter>(model.transformer.layers(), 2, 4, Key(seed));
    for (const Tensor& parameter : adapter->parameters()) torch::nn::init::normal_(parameter, 0, 0.1);
    return adapter;
  }

  const LanguageModel model = LanguageModel::read(kLanguageModels / GetParam(), kExact);
  const TensorFile expected = read_safetensors(kLanguageModels / "expected.safetensors");
};

INSTANTIATE_TEST_SUITE_P(Tiny, Language, testing::Values("qwen2_vl", "llama"));

TEST_P(Language, TokensLogitsAndGreedyTextEqualThoseOfTransformers) {
  const Json encoded = Json::parse(expected.metadata.at(GetParam()));
  for (const auto& [text, ids] : encoded.items()) EXPECT_EQ(Json(model.tokenizer.encode(text)), ids) << text;
  EXPECT_LT(gap(last_logits({}), expected.tensors.at(GetParam() + ".logits")), 1e-3);
  std::string heard;
  const Ids said = generate(model, {}, std::array{asking({"Which dye is used?"})}, 12, 1,
                            [&](std::string_view bytes) { heard += bytes; })[0];
  EXPECT_TRUE(torch::tensor(said).equal(expected.tensors.at(GetParam() + ".said")));
  EXPECT_TRUE(heard.ends_with(model.tokenizer.bytes_of(said.back())));
}

TEST_P(Language, AGpuGivesTheLogitsOfTheCpuAtEveryLength) {
  if (!torch::cuda::is_available()) GTEST_SKIP() << "there is no CUDA device";
  const LanguageModel on_gpu = LanguageModel::read(kLanguageModels / GetParam(), {torch::kCUDA, torch::kFloat32});
  const torch::NoGradGuard no_gradients;
  for (size_t digits = 1; digits <= 130; ++digits) {
    const auto logits_of = [&](const LanguageModel& each) {
      Dialogue dialogue = each.begin("You explain surgery.", {}, "");
      for (const std::string& question : {std::string(digits, '7'), std::string("Why?")})
        each.add(dialogue, question, "");
      const Transformer& transformer = each.transformer;
      return transformer.logits(transformer.forward(Pack(transformer, std::array{dialogue}).take(), {})).cpu();
    };
    ASSERT_LT(gap(logits_of(on_gpu), logits_of(model)), 1e-3) << digits;
  }
}

TEST_P(Language, UsersTextStaysTextAndComesBackWhole) {
  Random random(Key(1));
  for (int round = 0; round < 500; ++round) {
    const std::string text = awkward_text(random);
    std::string decoded;
    for (const int64_t id : model.tokenizer.encode(text)) decoded += model.tokenizer.bytes_of(id);
    ASSERT_EQ(decoded, text);
  }
  EXPECT_THAT(refusal([&] {
                Dialogue dialogue = model.begin("", torch::zeros({3000, 1, 1, model.transformer.width()}), "");
                model.add(dialogue, "Why?", "");
              }),
              HasSubstr("the model reads 2048"));
  EXPECT_THAT(refusal([&] { model.tokenizer.encode("\xff"); }), HasSubstr("not UTF-8"));
  EXPECT_THAT(refusal([&] { asking({std::string(5000, '7')}); }), HasSubstr("the model reads 2048"));
}

TEST_P(Language, QuestionsAskedTogetherGetTheAnswersThatTheyGetAlone) {
  const std::vector<Dialogue> together = {asking({"Why?", "Does the flap tear here?"}), asking({"How many grasps?"})};
  const std::vector<Dialogue> alone = {asking({"Why?"}), asking({"Does the flap tear here?"}),
                                       asking({"How many grasps?"})};
  const std::vector<Ids> answers = generate(model, {}, together, 300, 10000);
  EXPECT_EQ(answers, generate(model, {}, alone, 300, 1));
  EXPECT_NE(answers[0], answers[1]);
}

TEST_P(Language, AccumulationAndRecomputationLeaveTheGradientsAsTheyAre) {
  const Adapters adapters = {random_adapter(1)};
  const auto gradients = [&](int64_t tokens_at_once, bool recompute) {
    std::vector<Dialogue> dialogues = {asking({"Why?", "How close?"}, "To see."),
                                       asking({"Which dye?"}, "Trypan blue, I think.")};
    torch::manual_seed(0);
    const Tensor video = torch::randn({2, 1, 2, 32}).requires_grad_();
    dialogues[1].video = 2 * video;
    adapters[0]->zero_grad();
    std::vector<Tensor> all = {
        learn_answers(model.transformer, adapters, dialogues, tokens_at_once, recompute).view(1)};
    all.push_back(video.grad().flatten());
    for (const Tensor& parameter : adapters[0]->parameters()) all.push_back(parameter.grad().flatten());
    return torch::cat(all);
  };
  const Tensor plain = gradients(10000, false);
  EXPECT_GT(plain.slice(0, 1).abs().max().item<double>(), 0.01);
  EXPECT_LT(gap(gradients(1, false), plain), 1e-4);
  EXPECT_LT(gap(gradients(10000, true), plain), 1e-4);
}

TEST_P(Language, TwoAdaptersAreStoredAsOneThatDoesTheSame) {
  const Scratch scratch;
  const Adapters both = {random_adapter(1), random_adapter(2)};
  write_adapters(both, model.transformer.layers(), GetParam(), scratch.path());
  EXPECT_LT(
      gap(last_logits({std::make_shared<Adapter>(model.transformer.layers(), scratch.path())}), last_logits(both)),
      1e-4);
  EXPECT_GT(gap(last_logits(both), last_logits({both[0]})), 0.05);

  TensorFile file = read_safetensors(scratch / "adapter_model.safetensors");
  file.tensors.erase(file.tensors.begin());
  write_safetensors(scratch / "adapter_model.safetensors", file);
  EXPECT_THAT(refusal([&] { Adapter(model.transformer.layers(), scratch.path()); }), HasSubstr("lacks the tensor"));
}

TEST_P(Language, Bf16StaysNearFp32) {
  const LanguageModel half = LanguageModel::read(kLanguageModels / GetParam(), {torch::kCPU, torch::kBFloat16});
  const std::array dialogues = {asking({"Which dye is used?"}, "Trypan blue, by the look of it.")};
  const auto loss = [&](const LanguageModel& with) {
    return learn_answers(with.transformer, {random_adapter(1)}, dialogues, 1000, false).item<double>();
  };
  EXPECT_NEAR(loss(half), loss(model), 0.1);
}

TEST(TextPositions, FollowTheLargestVideoPositionExceptInRunsOfEarlierReleases) {
  const Scratch scratch;
  const auto recipe = draw_settings<Recipe>({{"device", "cpu"}}, Key());
  const LanguageModel language = LanguageModel::read(kLanguageModels / "qwen2_vl", kExact);
  const Model encoders(recipe, 5, {}, Key());
  SurgVidLM(recipe, language, encoders, Key()).write(scratch.path());
  // How far the first token after a video of 2x3 tokens a step lies beyond the video's first position.
  const auto measure_advance = [&](int64_t step_count) {
    SurgVidLM model(recipe, language, encoders, Key());
    model.read(scratch.path());
    const Dialogue dialogue =
        model.about_video({torch::zeros({step_count, 2, 3, language.transformer.width()}), {}, 1});
    const Tensor positions = Pack(language.transformer, std::array{dialogue}).take().positions;
    const int64_t start = std::ssize(dialogue.before_video);
    return positions[start + 6 * step_count].max().item<int64_t>() - start;
  };
  EXPECT_EQ(measure_advance(1), 3);
  EXPECT_EQ(measure_advance(9), 9);

  const fs::path path = scratch / "vidlm/bridges.safetensors";
  TensorFile bridges = read_safetensors(path);
  ASSERT_EQ(bridges.metadata.erase("text_positions"), 1);
  write_safetensors(path, bridges);
  EXPECT_EQ(measure_advance(9), 3);
}

TEST(LanguageFiles, WhatWouldComputeSomethingElseIsRefused) {
  const auto refusal_with = [](const std::string& file, const std::string& pointer, const Json& value) {
    const Scratch scratch;
    fs::copy(kLanguageModels / "qwen2_vl", scratch.path());
    Json changed = read_json(scratch / file);
    changed[Json::json_pointer(pointer)] = value;
    write_json(scratch / file, changed);
    return refusal([&] { LanguageModel::read(scratch.path(), kExact); });
  };
  EXPECT_THAT(refusal_with("config.json", "/model_type", "qwen2_5_vl"), HasSubstr("qwen2_5_vl"));
  EXPECT_THAT(refusal_with("config.json", "/text_config/rope_parameters/rope_type", "yarn"), HasSubstr("yarn"));
  EXPECT_THAT(refusal_with("config.json", "/text_config/num_hidden_layers", 1), HasSubstr("does not use"));
  EXPECT_THAT(refusal_with("config.json", "/vision_config/depth", 3), HasSubstr("lacks the tensor"));
  EXPECT_THAT(refusal_with("tokenizer.json", "/model/byte_fallback", true), HasSubstr("byte_fallback"));
  EXPECT_THAT(refusal_with("model.safetensors.index.json", "/weight_map/x", "../x"), HasSubstr("outside"));
}

TEST(FrozenLinear, EqualsThePlainProductAtEverySize) {
  const Tensor weight = torch::randn({70001, 32}).to(torch::kBFloat16);
  const FrozenLinear layer(weight, kExact);
  for (const int64_t rows : {1, 2, 7, 60}) {
    const Tensor x = torch::randn({rows, 32}).requires_grad_();
    const Tensor ours = layer(x);
    const Tensor plain = x.mm(weight.to(torch::kFloat32).t());
    EXPECT_LT(gap(ours, plain), 1e-4);
    const auto gradient = [&](const Tensor& out) { return torch::autograd::grad({out.square().mean()}, {x})[0]; };
    EXPECT_LT(gap(gradient(ours), gradient(plain)), 1e-4);
  }
}

TEST(Fusion, AddsTheWholeVideosTokensByTheirLikeness) {
  const Tensor clip = torch::randn({2, 1, 3, 16});
  const Tensor whole = torch::randn({5, 2, 2, 16});
  const Tensor c = clip.view({-1, 16});
  const Tensor f = whole.view({-1, 16});
  EXPECT_LT(gap(fuse_frequencies(clip, whole).view({-1, 16}), c + (c.mm(f.t()) / 4).softmax(1).mm(f)), 1e-5);
}

}  // namespace
}  // namespace vitreo
