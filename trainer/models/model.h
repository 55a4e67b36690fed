#pragma once

#include "trainer/models/encoder.h"
#include "trainer/models/presence_heads.h"
#include "trainer/models/temporal.h"

namespace vitreo {

/// Everything that a run trains and stores.
///
/// A sensor's *features* are its embedding, rescaled; any extras; the two estimates; and a 1 that says that the sensor
/// is there. They are all 0 where it is not. *Joint features* are the microscope's and then those of the B-scans.
class Model : public torch::nn::Module {
 public:
  /// `parts` are pretrained weights or a stored model, whose ResNet and BERT are taken over if it has any. The other
  /// initial weights depend on `key` alone.
  Model(const Recipe& recipe, int64_t phases, const TensorFile& parts, Key key);

  /// What model.safetensors holds.
  TensorFile stored() const;

  /// Whether the encoders give extras, and so the model a tip, an interval, and an answer from B-scans alone.
  bool is_detailed() const { return detailed_; }

  int64_t embedding_size() const { return embedding_; }
  int64_t features_per_sensor() const { return embedding_ + (detailed_ ? kExtras : 0) + 3; }
  Tensor features_of(const EncoderOutput& encoded) const;
  Tensor embedding_of(const Tensor& features) const { return features.slice(-1, 0, embedding_); }
  Tensor extra_of(const Tensor& features, Extra extra) const { return features.select(-1, embedding_ + extra); }

  Tensor get_distance_um(const Tensor& features) const;

  /// Both are [frame, feature], and either may be undefined.
  Tensor joint_features(const Tensor& image_features, const Tensor& scan_features) const;

  /// A temporal model's output for joint features as [sequence, feature, time]. Its estimates correct the encoders'
  /// own; a detailed model's third is the logarithm of the distance's spread.
  TemporalModel::Output over_time(Sight sight, const Tensor& features, const Tensor& present,
                                  TemporalModel::Memory* memory = nullptr) const;

  torch::Device device() const { return device_; }

  std::shared_ptr<ImageEncoder> image;
  std::shared_ptr<TextEncoder> text;
  std::shared_ptr<OctEncoder> oct;
  std::map<Sight, std::shared_ptr<TemporalModel>> temporal;
  std::shared_ptr<PresenceHeads> presence;  ///< Null unless the recipe trains them or `parts` has them.
  torch::nn::Linear frame_phase = nullptr;  ///< From the microscope's embedding, if Stage A learns phases.
  Tensor interval_spreads;  ///< For each Method of a detailed model, how many spreads to either side hold 90%.

 private:
  void add_encoders(const Recipe& recipe, const TensorFile& parts);
  void silence(const std::string& layer) const;
  Tensor weigh_sensors(const Tensor& features, const Tensor& corrections) const;

  torch::Device device_;
  std::map<std::string, std::string> metadata_;
  int64_t embedding_;
  bool detailed_;
};

/// A trained model, ready to predict. It has an online model if the file does.
std::unique_ptr<Model> read_model(Recipe recipe, int64_t phases, const fs::path& weights);

}  // namespace vitreo
