#include "trainer/backbone.h"

#include <torch/torch.h>

#include "trainer/data/feature_extractor.h"
#include "trainer/models/model.h"
#include "trainer/models/resnet.h"
#include "trainer/predict/follower.h"
#include "trainer/weights/pretrained.h"

namespace vitreo {

struct Backbone::Parts {
  Recipe recipe;
  Model model{recipe, 1, read_pretrained(recipe.model), Key()};
};

Backbone::Backbone(const std::string& weights)
    : parts_(std::make_unique<Parts>(
          draw_settings<Recipe>({{"model.image_weights", weights}, {"input.image_px", 224}}, Key()))) {
  parts_->model.eval();
}

Backbone::~Backbone() = default;

std::vector<std::vector<float>> Backbone::features(const Batch& frames) const {
  const torch::NoGradGuard no_gradients;
  const torch::Device device = parts_->model.device();
  log_device_once("Predicting", device);
  const Tensor images = to_unit_range(preprocess_frames(frames, Sensor::microscope, parts_->recipe.input, device));
  return copy_rows_to_host(dynamic_cast<ResNetEncoder&>(*parts_->model.image).pooled(images));
}

}  // namespace vitreo
