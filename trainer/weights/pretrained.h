#pragma once

#include "data/remote/hub.h"
#include "trainer/recipe.h"
#include "trainer/weights/tensors.h"

namespace vitreo {

/// From one file, or from the shards that an index names.
Tensors read_weights(const ModelFiles& files);

/// The pretrained parts that a recipe names, downloaded if need be, and named as model.safetensors names them:
/// `image.resnet.*` with `image.mean` and `image.deviation`, `bert.*` with the metadata `bert`, and PeskaVLP's
/// `image.project.*`.
TensorFile read_pretrained(const ModelSettings& settings);

}  // namespace vitreo
