#include <torch/torch.h>

#include "tests/support/scratch.h"
#include "tests/support/toy_job.h"
#include "trainer/models/bert.h"
#include "trainer/models/resnet.h"
#include "trainer/predict/follower.h"
#include "trainer/weights/pretrained.h"
#include "trainer/weights/safetensors.h"
#include "trainer/weights/torch_file.h"

namespace vitreo {
namespace {

const fs::path kModels = "tests/fixtures/models";

TEST(Weights, EveryMismatchAndAnyDamageIsRefused) {
  const Scratch scratch;
  const fs::path path = scratch / "w.safetensors";
  const Tensors saved = {{"a", torch::randn({2, 3}).t()}, {"b", torch::arange(3)}};
  write_safetensors(path, {saved, {{"note", "x"}}});
  const Tensors read = read_safetensors(path).tensors;
  EXPECT_TRUE(read.at("a").equal(saved.at("a")) && read.at("b").equal(saved.at("b")));
  EXPECT_THAT(refusal([&] { load_tensors({{"a", read.at("a")}}, saved, path); }), HasSubstr("does not use"));
  EXPECT_THAT(refusal([&] { load_tensors(saved, {{"a", read.at("a")}}, path); }), HasSubstr("lacks the tensor \"b\""));
  EXPECT_THAT(refusal([&] { load_tensors({{"a", torch::zeros({6})}}, {{"a", read.at("a")}}, path); }),
              HasSubstr("shape"));

  std::string bytes = read_bytes(path);
  bytes.back() ^= 1;
  EXPECT_THAT(refusal([&] { read_safetensors(scratch.write("x", bytes)); }), HasSubstr("altered"));
  for (const size_t length : {size_t{0}, size_t{20}, bytes.size() - 1}) {
    EXPECT_THAT(refusal([&] { read_safetensors(scratch.write("x", bytes.substr(0, length))); }),
                HasSubstr("truncated"));
  }
}

TEST(Weights, PicklesRunNoCodeAndDamagedOnesAreRefused) {
  const Scratch scratch;
  // {"w": os.mkdir(<scratch>/ran)}, after the older form's three pickles of preamble.
  const std::string folder = scratch / "ran";
  const std::string pickle =
      "N.N.N.}U\x01wcos\nmkdir\nU" + std::string(1, static_cast<char>(folder.size())) + folder + "\x85Rs.].";
  EXPECT_THAT(refusal([&] { read_torch_file(scratch.write("x.pth", pickle)); }), HasSubstr("\"w\" is not a tensor"));
  EXPECT_FALSE(fs::exists(folder));
  EXPECT_THAT(refusal([&] { read_torch_file(scratch.write("x.pth", "N.N.N.}U\x13Insufficient memoryNs.].")); }),
              HasSubstr("is not a tensor"));

  for (const char* model : {"resnet", "bert"}) {
    const std::string bytes = read_bytes(kModels / model / "pytorch_model.bin");
    for (size_t length = 0; length < bytes.size(); length += 1 + length / 3)
      EXPECT_THAT(refusal([&] { read_torch_file(scratch.write("x.pth", bytes.substr(0, length))); }),
                  HasSubstr("truncated"));
  }
}

TEST(Pretrained, ResNetAndBertGiveWhatTimmAndTransformersGave) {
  const TensorFile expected = read_safetensors(kModels / "expected.safetensors");
  const TensorFile parts = read_pretrained(
      toy_recipe({fmt::format("model={{image_weights: {0}/resnet, text_weights: {0}/bert}}", kModels)}).model);
  ResNet resnet(under(parts.tensors, "image.resnet."), "resnet");
  resnet.eval();
  EXPECT_TRUE(resnet.forward(expected.tensors.at("images")).allclose(expected.tensors.at("features"), 1e-4, 1e-4));

  Bert bert(under(parts.tensors, "bert."), Json::parse(parts.metadata.at("bert")), "bert");
  const Json ids = Json::parse(expected.metadata.at("ids"));
  for (const auto& [text, own] : ids.items()) EXPECT_EQ(Json(bert.tokenize(text)), Json::array({own})) << text;
  EXPECT_TRUE(bert.embed_sentences({ids.begin().key()})[0].allclose(expected.tensors.at("sentence"), 1e-4, 1e-4));
  EXPECT_EQ(bert.tokenize(std::string(100, '.')).size(), 2);
}

TEST(CpuConvolution, MatchesLibTorchAtEverySizeAndMethod) {
  if (!CpuConvolution::can_run(32)) GTEST_SKIP() << "this processor has no AVX2";
  const auto view_of = [](const FeatureMap& map) {
    return torch::from_blob(map.values.get(), {1, map.rows, map.columns, map.channels}).permute({0, 3, 1, 2});
  };
  const auto floats = [](const Tensor& plain) {
    return std::vector(plain.data_ptr<float>(), plain.data_ptr<float>() + plain.numel());
  };
  for (const auto [channels, kernel, stride] :
       {std::array<int64_t, 3>{3, 7, 2}, {24, 3, 1}, {24, 3, 2}, {5, 3, 1}, {24, 1, 1}, {24, 1, 2}}) {
    const Tensor weights = torch::randn({32, kernel, kernel, channels});
    const Tensor bias = torch::randn({32});
    CpuConvolution convolution(floats(weights), floats(bias), kernel, stride);
    for (const int64_t rows : {1, 7, 8, 13, 30}) {
      const FeatureMap input(rows, rows + 1, channels);
      const Tensor plain =
          torch::conv2d(view_of(input).normal_(), weights.permute({0, 3, 1, 2}), bias, stride, kernel / 2);
      const FeatureMap shortcut(plain.size(2), plain.size(3), 32);
      const Tensor whole = (plain + view_of(shortcut).normal_()).relu();
      EXPECT_TRUE(view_of(convolution.run(input, false)).allclose(plain, 1e-4, 2e-3)) << kernel << ' ' << rows;
      const FeatureMap output = convolution.run(input, true, &shortcut);
      EXPECT_TRUE(view_of(output).allclose(whole, 1e-4, 2e-3)) << kernel << ' ' << rows;
      EXPECT_TRUE(view_of(max_pool(output)).equal(torch::max_pool2d(view_of(output), 3, 2, 1)));
    }
  }
}

TEST(Pretrained, AMissingOrUnusedTensorIsRefused) {
  Tensors tensors = read_torch_file(kModels / "resnet/pytorch_model.bin");
  tensors["layer2.0.se.fc1.weight"] = torch::zeros({1});
  EXPECT_THAT(refusal([&] { ResNet(tensors, "x"); }),
              HasSubstr("\"layer2.0.se.fc1.weight\", which this model does not use"));
  tensors.erase("layer3.0.bn2.running_var");
  EXPECT_THAT(refusal([&] { ResNet(tensors, "x"); }), HasSubstr("lacks the tensor \"layer3.0.bn2.running_var\""));
}

TEST(Temporal, PaddingChangesNoPrediction) {
  for (const Sight sight : {Sight::offline, Sight::online}) {
    TemporalModel model(toy_recipe({}).model, 5, 3, sight);
    model.eval();
    const Tensor features = torch::randn({2, 5, 30});
    const Tensor present = torch::ones({2, 1, 30});
    present[1].slice(1, 3).zero_();
    const auto batched = model.forward(features, present);
    const auto alone = model.forward(features.slice(0, 1).slice(2, 0, 3), torch::ones({1, 1, 3}));
    EXPECT_TRUE(alone.phase_logits.allclose(batched.phase_logits.slice(1, 1).slice(3, 0, 3), 1e-4, 1e-5));
    EXPECT_TRUE(alone.estimates.allclose(batched.estimates.slice(0, 1).slice(2, 0, 3), 1e-4, 1e-5));
  }
}

class Following : public testing::Test {
 protected:
  Following() { model.eval(); }

  Tensor distances(const Tensor& features, Sight sight, int64_t at_once, bool frame_by_frame = false) const {
    Follower follower(model, sight == Sight::online ? Method::online : Method::microscope, 3, frame_by_frame);
    for (const Tensor& some : features.split(at_once)) follower.add(some);
    return torch::tensor(follower.finish().distances_um);
  }

  Tensor random_features(int64_t frames) const {
    return 0.3 * torch::rand({frames, 2 * model.features_per_sensor()}, model.device());
  }

  const torch::NoGradGuard no_gradients;
  const Recipe recipe = toy_recipe({});
  Model model{recipe, 3, {}, Key()};
};

TEST_F(Following, TheFutureChangesNoOnlineOutput) {
  const Tensor features = random_features(200);
  const Tensor altered = torch::cat({features.slice(0, 0, 120), random_features(80)});
  const auto past = [&](const Tensor& video, Sight sight) { return distances(video, sight, 200).slice(0, 0, 120); };
  EXPECT_TRUE(past(features, Sight::online).equal(past(altered, Sight::online)));
  EXPECT_FALSE(past(features, Sight::offline).equal(past(altered, Sight::offline)));
  EXPECT_TRUE(
      distances(features, Sight::online, 1, true).allclose(distances(features, Sight::online, 200), 1e-4, 1e-2));
}

TEST_F(Following, OneOddFrameAmongInterleavedOnesLeavesNoSpike) {
  const Tensor steady = random_features(1).repeat({300, 1});
  const Tensor spiked = steady.clone();
  spiked[150] += 0.3;
  const auto spike_um = [&](Sight sight) {
    return (distances(spiked, sight, 300) - distances(steady, sight, 300))[150].abs().item<double>();
  };
  EXPECT_LT(spike_um(Sight::offline), 0.01 * spike_um(Sight::online));
}

TEST_F(Following, ALongVideoInPiecesGivesWhatItWouldWhole) {
  const Tensor features = random_features(7001);
  for (const Sight sight : {Sight::offline, Sight::online})
    EXPECT_TRUE(distances(features, sight, 97).allclose(distances(features, sight, 7001), 1e-4, 1e-2));
}

}  // namespace
}  // namespace vitreo
