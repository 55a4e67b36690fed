#include "trainer/models/model.h"

#include <torch/torch.h>

#include "core/error.h"
#include "core/parallel/threads.h"
#include "eval/metrics/predictions.h"
#include "trainer/models/bert.h"
#include "trainer/models/detailed_encoders.h"
#include "trainer/models/device.h"
#include "trainer/models/layers.h"
#include "trainer/models/resnet.h"
#include "trainer/models/small_encoders.h"
#include "trainer/torch_state.h"
#include "trainer/weights/safetensors.h"

namespace vitreo {
namespace {

/// Counted from the end of a sensor's features.
enum Tail : int8_t { kJaw = -3, kDistance, kPresent };

}  // namespace

Model::Model(const Recipe& recipe, int64_t phases, const TensorFile& parts, Key key)
    : device_(get_training_device(recipe.device)),
      metadata_(parts.metadata),
      embedding_(recipe.model.embedding),
      detailed_(recipe.model.encoders == EncoderKind::detailed) {
  if (detailed_ &&
      (parts.tensors.contains("image.mean") || recipe.stage_a.supervision == 0 || recipe.stage_b.supervision == 0))
    throw InputError("model.encoders: detailed ones take no ResNet, and need the supervision of Stages A and B");
  torch::set_num_threads(get_thread_budget());
  configure_cuda(recipe);
  const BatchNormScope scope = recipe.model.batch_norm;
  set_batch_norm_synchronized(scope == BatchNormScope::automatic ? device_.is_cpu()
                                                                 : scope == BatchNormScope::synchronized);
  seed_cpu_generator(key.bits());
  add_encoders(recipe, parts);
  if (recipe.stage_a.phase_supervision > 0)
    frame_phase = register_module("frame_phase", torch::nn::Linear(embedding_, phases));
  const auto add_temporal = [&](Sight sight, const std::string& name) {
    temporal[sight] =
        register_module(name, std::make_shared<TemporalModel>(recipe.model, 2 * features_per_sensor(), phases, sight));
    silence(name + ".regress_out.");
  };
  add_temporal(Sight::offline, "temporal");
  if (recipe.stage_c.online) add_temporal(Sight::online, "online");
  if (recipe.presence.steps > 0 || !under(parts.tensors, "presence.").empty())
    presence = register_module("presence", std::make_shared<PresenceHeads>(features_per_sensor()));
  if (recipe.stage_a.supervision == 0) silence("image.estimate.");
  if (recipe.stage_b.supervision == 0) silence("oct.estimate.");
  // Until validation data says otherwise, a Laplace distribution's own.
  if (detailed_)
    interval_spreads =
        register_buffer("interval_spreads", torch::full({static_cast<int64_t>(Method::zero_shot)}, std::numbers::ln10));
  Module::to(device_);
}

void Model::add_encoders(const Recipe& recipe, const TensorFile& parts) {
  const ModelSettings& settings = recipe.model;
  const auto origin = [&](const std::string& weights) {
    return settings.peskavlp.empty() ? weights : settings.peskavlp;
  };
  if (parts.tensors.contains("image.mean")) {
    image = std::make_shared<ResNetEncoder>(under(parts.tensors, "image."), recipe, origin(settings.image_weights));
  } else if (detailed_) {
    image = std::make_shared<FoveaEncoder>(settings, recipe.input.image_px);
  } else {
    image = std::make_shared<GlimpseEncoder>(settings);
    if (uses_bf16(recipe.precision, device_)) train_convolutions_in_bf16(*image);
  }
  if (parts.metadata.contains("bert")) {
    const auto bert = std::make_shared<Bert>(under(parts.tensors, "bert."), Json::parse(parts.metadata.at("bert")),
                                             origin(settings.text_weights));
    text = std::make_shared<BertEncoder>(register_module("bert", bert), settings);
  } else {
    text = std::make_shared<BagOfWords>(settings);
  }
  if (detailed_) {
    oct = std::make_shared<FusingOctEncoder>(settings);
  } else {
    oct = std::make_shared<ColumnEncoder>(settings, recipe.input.scan_px);
  }
  register_module("image", image);
  register_module("text", text);
  register_module("oct", oct);
}

/// An output that nothing has trained must add nothing.
void Model::silence(const std::string& layer) const {
  for (const auto& [name, tensor] : under(state_of(*this), layer)) torch::nn::init::zeros_(tensor);
}

TensorFile Model::stored() const {
  TensorFile file{state_of(*this), metadata_};
  file.metadata["format"] = "pt";
  return file;
}

Tensor Model::features_of(const EncoderOutput& encoded) const {
  const Tensor& embedding = encoded.embedding;
  return torch::cat({torch::rms_norm(embedding, {embedding_}), detailed_ ? encoded.extras : embedding.slice(1, 0, 0),
                     encoded.estimates, torch::ones_like(embedding.slice(1, 0, 1))},
                    1);
}

Tensor Model::get_distance_um(const Tensor& features) const {
  return unsqueeze_distance(features.select(-1, kDistance));
}

Tensor Model::joint_features(const Tensor& image_features, const Tensor& scan_features) const {
  if (!scan_features.defined()) return torch::cat({image_features, torch::zeros_like(image_features)}, 1);
  if (!image_features.defined()) {
    const Tensor own = scan_features.clone();
    own.select(1, kDistance).copy_(extra_of(own, kOwnDistance));
    own.select(1, kJaw).zero_();
    extra_of(own, kLogSpread).copy_(extra_of(own, kOwnLogSpread));
    return torch::cat({torch::zeros_like(own), own}, 1);
  }
  // B-scans that show nothing count as missing, so they can do no harm.
  return torch::cat({image_features, detailed_ ? scan_features * (extra_of(scan_features, kSeesLogit) > 0).unsqueeze(1)
                                               : scan_features},
                    1);
}

/// Each sensor's distance counts by its precision, and is corrected in units of the spread that they leave.
Tensor Model::weigh_sensors(const Tensor& features, const Tensor& corrections) const {
  const Tensor sensors = features.unflatten(1, {2, -1}).transpose(2, 3);  // [sequence, sensor, time, feature]
  const Tensor precisions = sensors.select(3, kPresent) * (-2 * extra_of(sensors, kLogSpread)).exp() + 1e-3;
  const Tensor precision = precisions.sum(1) + 1;
  const Tensor distance = (precisions * sensors.select(3, kDistance)).sum(1) / precisions.sum(1);
  return torch::stack(
      {sensors.select(1, 0).select(2, kJaw) + 0.3 * corrections.select(1, 0),
       distance + corrections.select(1, 1) * precision.rsqrt(), corrections.select(1, 2) - 0.5 * precision.log()},
      1);
}

TemporalModel::Output Model::over_time(Sight sight, const Tensor& features, const Tensor& present,
                                       TemporalModel::Memory* memory) const {
  TemporalModel::Output output = temporal.at(sight)->forward(features, present, memory);
  if (detailed_) return {output.phase_logits, weigh_sensors(features, output.estimates)};
  const auto sensors = features.chunk(2, 1);
  const Tensor distance =
      torch::lerp(sensors[0].select(1, kDistance), sensors[1].select(1, kDistance), sensors[1].select(1, kPresent));
  output.estimates = 0.3 * output.estimates + torch::stack({sensors[0].select(1, kJaw), distance}, 1);
  return output;
}

std::unique_ptr<Model> read_model(Recipe recipe, int64_t phases, const fs::path& weights) {
  const TensorFile file = read_safetensors(weights);
  recipe.stage_c.online = !under(file.tensors, "online.").empty();
  recipe.presence.steps = 0;
  auto model = std::make_unique<Model>(recipe, phases, file, Key());
  load_tensors(state_of(*model), file.tensors, weights);
  model->eval();
  return model;
}

}  // namespace vitreo
